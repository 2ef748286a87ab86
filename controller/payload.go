package controller

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzhttp/writer/gzstd"
	"golang.org/x/sync/semaphore"
)

const (
	// minGzipBytes is about one packet, below which compressing saves nothing.
	minGzipBytes = 1200
	// maxCompressions bounds the gzip writers in use, as each holds about a megabyte.
	maxCompressions = 32
)

// compressing has a slot for each gzip writer. Nobody waits for a client while holding one.
var compressing = semaphore.NewWeighted(maxCompressions)

// A payload can be sent to many clients, and is compressed at most once for them all.
type payload struct {
	Bytes []byte
	ETag  string
	Gzip  func() []byte
}

// newPayload tags a body by its bytes alone. A tag made of the contest's version would
// tell the public of writes that a freeze hides.
func newPayload(bytes []byte) *payload {
	return &payload{
		Bytes: bytes, ETag: `"` + strconv.FormatUint(xxhash.Sum64(bytes), 36) + `"`,
		Gzip: sync.OnceValue(func() []byte { return compress(bytes) }),
	}
}

// acceptsGzip reports whether a request's Accept-Encoding allows gzip.
func acceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		name, quality, limited := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q=")
		if strings.EqualFold(name, "gzip") {
			q, _ := strconv.ParseFloat(quality, 64)
			return !limited || q > 0
		}
	}
	return false
}

// newGzipWriter returns a writer from a pool, to which Close gives it back.
//
// No gzip middleware would serve here. One compresses each reply as it is sent, whereas a payload
// is compressed once for all its clients, and limits apply to a reply's compressed size.
func newGzipWriter(out io.Writer) io.WriteCloser {
	return gzstd.NewWriter(out, gzip.DefaultCompression)
}

// compress returns a body in gzip.
func compress(body []byte) []byte {
	_ = compressing.Acquire(context.Background(), 1) // This cannot fail, since the context never ends.
	defer compressing.Release(1)
	var out bytes.Buffer
	w := newGzipWriter(&out)
	_, _ = w.Write(body) // Writing to a buffer cannot fail.
	_ = w.Close()
	return out.Bytes()
}

package controller

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

const (
	// minGzipBytes is about one packet, below which compressing saves nothing.
	minGzipBytes = 1200
	// maxCompressions bounds the gzip writers in use, as each holds about a megabyte.
	maxCompressions = 32
)

var (
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	compressing = make(chan struct{}, maxCompressions) // Nobody waits for a client while holding a slot.
)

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

// compress returns a body in gzip.
func compress(body []byte) []byte {
	compressing <- struct{}{}
	defer func() { <-compressing }()
	var out bytes.Buffer
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(&out)
	_, _ = w.Write(body) // Writing to a buffer cannot fail.
	_ = w.Close()
	return out.Bytes()
}

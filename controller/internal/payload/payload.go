// Package payload prepares the bodies of replies: their ETags, and gzip.
package payload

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
	// MinGzipBytes is about one packet, below which compressing saves nothing.
	MinGzipBytes = 1200
	// maxCompressions bounds the gzip writers in use, as each holds about a megabyte.
	maxCompressions = 32
)

var (
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	compressing = make(chan struct{}, maxCompressions) // Nobody waits for a client while holding a slot.
)

// A Body can be sent to many clients, and is compressed at most once for them all.
type Body struct {
	Bytes []byte
	ETag  string
	Gzip  func() []byte
}

// New tags a body by its bytes alone. A tag made of the contest's version would
// tell the public of writes that a freeze hides.
func New(bytes []byte) *Body {
	return &Body{
		Bytes: bytes, ETag: `"` + strconv.FormatUint(xxhash.Sum64(bytes), 36) + `"`,
		Gzip: sync.OnceValue(func() []byte { return Compress(bytes) }),
	}
}

// AcceptsGzip reports whether a request's Accept-Encoding allows gzip.
func AcceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		name, quality, limited := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q=")
		if strings.EqualFold(name, "gzip") {
			q, _ := strconv.ParseFloat(quality, 64)
			return !limited || q > 0
		}
	}
	return false
}

// Compress returns a body in gzip.
func Compress(body []byte) []byte {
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

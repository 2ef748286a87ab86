package controller

import (
	"bytes"
	"compress/gzip"
	"strconv"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
)

// minGzipBytes is about one packet, below which compressing saves nothing.
const minGzipBytes = 1200

const maxCompressions = 32

var (
	varyByEncoding = []string{"Accept-Encoding"}
	// A writer holds about a megabyte of tables.
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	// compressing bounds the writers in use. Nobody waits for a client while holding one.
	compressing = make(chan struct{}, maxCompressions)
)

func acceptsGzip(c *gin.Context) bool {
	for coding := range strings.SplitSeq(c.GetHeader("Accept-Encoding"), ",") {
		name, quality, limited := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q=")
		if strings.EqualFold(name, "gzip") {
			q, _ := strconv.ParseFloat(quality, 64)
			return !limited || q > 0
		}
	}
	return false
}

// negotiate reports whether this client gets a body compressed, and tells
// caches when that depends on the client.
func negotiate(c *gin.Context, body []byte) (zipped bool) {
	if len(body) < minGzipBytes {
		return false
	}
	c.Writer.Header()["Vary"] = varyByEncoding
	return acceptsGzip(c)
}

func compress(body []byte) []byte {
	compressing <- struct{}{}
	defer func() { <-compressing }()
	var out bytes.Buffer
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(&out)
	_, _ = w.Write(body) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}

package controller

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	jsonType    = []string{"application/json"}
	yamlType    = []string{"application/yaml"}
	problemType = []string{"application/problem+json"}

	varyByEncoding = []string{"Accept-Encoding"}
)

// The values of Cache-Control. A browser or proxy may keep a board or a page, but must
// ask whether it still stands, and only a browser may keep what was read with a key.
var (
	noStore             = []string{"no-store"}
	revalidate          = []string{"no-cache"}
	revalidatePrivately = []string{"private, no-cache"}
)

// marshal tolerates bad UTF-8, since an error may quote what a client sent.
func marshal[T any](value T) ([]byte, error) {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return append(body, '\n'), err
}

func reply[T any](c *exchange, status int, value T) error {
	body, err := marshal(value)
	if err != nil {
		return err
	}
	// A write has been committed by now, so its reply is never refused. Only a
	// caller with a key can get one, and a batch's limit keeps it to a few hundred KB.
	if c.Request.Method == http.MethodGet || c.Request.Method == http.MethodHead {
		if err := c.claimReply(nil, len(body)); err != nil {
			return err
		}
	}
	zipped := shouldGzip(c, body)
	if zipped {
		body = compress(body)
	}
	if err := c.buffer.checkSize(len(body)); err != nil {
		return err
	}
	if zipped {
		c.Header("Content-Encoding", "gzip")
	}
	send(c, status, jsonType, body)
	return nil
}

func send(c *exchange, status int, contentType []string, body []byte) {
	setTraceHeaders(c)
	header := c.Writer.Header()
	header["Content-Type"] = contentType
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	c.Status(status)
	if len(body) <= smallBytes {
		c.releaseReply()
		writeCorked(c.Writer, c.Request, body)
		return
	}
	_, _ = pace(c, stallTimeout).Write(body) // a client that has left or stalled needs no answer
}

// noContent answers 204, unless the request's work has failed with err.
func noContent(c *exchange, err error) error {
	if err == nil {
		setTraceHeaders(c)
		c.AbortWithStatus(http.StatusNoContent)
	}
	return err
}

// shouldGzip reports whether this client gets a body compressed, and tells
// caches when that depends on the client.
func shouldGzip(c *exchange, body []byte) bool {
	if len(body) < minGzipBytes {
		return false
	}
	c.Writer.Header()["Vary"] = varyByEncoding
	return acceptsGzip(c.Request)
}

// sendBody answers 304 to a client that has the body already.
func sendBody(c *exchange, contentType []string, body *payload) error {
	header := c.Writer.Header()
	zipped := shouldGzip(c, body.Bytes)
	tag := body.ETag
	if zipped {
		tag = "W/" + tag // A strong tag would promise identical bytes.
	}
	if len(c.grants) == 0 {
		header["Cache-Control"] = revalidate
	}
	if held := c.GetHeader("If-None-Match"); held == "*" || strings.Contains(held, body.ETag) {
		header["Etag"] = []string{tag}
		setTraceHeaders(c)
		c.AbortWithStatus(http.StatusNotModified)
		return nil
	}
	bytes := body.Bytes
	if zipped {
		bytes = body.Gzip()
	}
	if err := c.buffer.checkSize(len(bytes)); err != nil {
		return err
	}
	// Only the encoded bytes are held from here on, so their claim replaces that of the page.
	if err := c.claimReply(&bytes[0], len(bytes)); err != nil {
		return err
	}
	header["Etag"] = []string{tag}
	if zipped {
		c.Header("Content-Encoding", "gzip")
	}
	send(c, http.StatusOK, contentType, bytes)
	return nil
}

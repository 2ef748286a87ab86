package controller

import (
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/leaderboard-dev/leaderboard/service"
)

var (
	jsonType    = []string{"application/json"}
	yamlType    = []string{"application/yaml"}
	problemType = []string{"application/problem+json"}
	// A browser or proxy may keep a board, but must ask whether it still stands.
	revalidate = []string{"no-cache"}
)

// marshal tolerates bad UTF-8, since an error may quote what a client sent.
func marshal[T any](value T) ([]byte, error) {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return append(body, '\n'), err
}

func reply[T any](c *gin.Context, status int, value T) error {
	body, err := marshal(value)
	if err != nil {
		return err
	}
	if negotiate(c, body) {
		c.Header("Content-Encoding", "gzip")
		body = compress(body)
	}
	send(c, status, jsonType, body)
	return nil
}

func send(c *gin.Context, status int, contentType []string, body []byte) {
	setTraceHeaders(c)
	header := c.Writer.Header()
	header["Content-Type"] = contentType
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	c.Status(status)
	writeBody(c, body)
}

func noContent(c *gin.Context) error {
	setTraceHeaders(c)
	c.AbortWithStatus(http.StatusNoContent)
	return nil
}

// newBody tags a body by its bytes alone. A tag made of the version would
// tell the public of writes that a freeze hides.
func newBody(bytes []byte) *service.Body {
	return &service.Body{
		Bytes: bytes, ETag: `"` + strconv.FormatUint(xxhash.Sum64(bytes), 36) + `"`,
		Gzip: sync.OnceValue(func() []byte { return compress(bytes) }),
	}
}

// sendBody answers 304 to a client that has the body already.
func sendBody(c *gin.Context, contentType []string, body *service.Body) error {
	header := c.Writer.Header()
	header["Etag"] = []string{body.ETag}
	zipped := negotiate(c, body.Bytes)
	if zipped {
		header["Etag"][0] = "W/" + body.ETag // a strong tag stands for the very bytes
	}
	if header["Cache-Control"] == nil {
		header["Cache-Control"] = revalidate
	}
	if held := c.GetHeader("If-None-Match"); held == "*" || strings.Contains(held, body.ETag) {
		setTraceHeaders(c)
		c.AbortWithStatus(http.StatusNotModified)
		return nil
	}
	bytes := body.Bytes
	if zipped {
		c.Header("Content-Encoding", "gzip")
		bytes = body.Gzip()
	}
	send(c, http.StatusOK, contentType, bytes)
	return nil
}

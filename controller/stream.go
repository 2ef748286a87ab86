package controller

import (
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	// heartbeatEvery keeps proxies from closing a quiet stream.
	heartbeatEvery = 15 * time.Second
	// A watcher who takes no bytes for so long is dropped.
	streamWriteTimeout = 10 * time.Second
)

// getStream sends a page whenever its bytes change. Once it has begun, an error
// can only end it; the client connects again and is then told why.
func (a *api) getStream(c *gin.Context) error {
	p := readParams(c)
	q, selection := a.boardQuery(p, p.contestID(), nil), p.selection(defaultLimit)
	if p.err != nil {
		return p.err
	}
	var sentTag string
	var sentAt time.Time
	for page, err := range a.service.Watch(c.Request.Context(), q, selection) {
		if err != nil {
			return err
		}
		var text []byte
		switch body := page.Body(renderPage); {
		case body.ETag != sentTag:
			// The body is one line and ends with its line break.
			text, sentTag = slices.Concat([]byte("event: leaderboard\ndata: "), body.Bytes, []byte("\n")), body.ETag
		case time.Since(sentAt) >= heartbeatEvery:
			text = []byte(": heartbeat\n\n")
		default:
			continue
		}
		if sentAt = time.Now(); !push(c, text) {
			break
		}
	}
	return nil
}

// push reports whether the watcher is still there.
func push(c *gin.Context, text []byte) bool {
	if !c.Writer.Written() {
		setTraceHeaders(c)
		c.Header("Content-Type", "text/event-stream")
		c.Header("Cache-Control", "no-store")
		c.Header("X-Accel-Buffering", "no") // or nginx would hold events back
	}
	control := http.NewResponseController(c.Writer)
	if control.SetWriteDeadline(time.Now().Add(streamWriteTimeout)) != nil {
		return false
	}
	_, err := c.Writer.Write(text)
	return err == nil && control.Flush() == nil
}

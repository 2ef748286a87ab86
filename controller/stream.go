package controller

import (
	"bytes"
	"errors"
	"time"

	"github.com/leaderboard-dev/leaderboard/service/read"
)

const (
	// heartbeatEvery keeps proxies from closing a quiet stream.
	heartbeatEvery = 15 * time.Second
	// A watcher who takes no bytes for so long is dropped.
	streamWriteTimeout = 10 * time.Second
)

// getStream sends a page whenever its bytes change. Once it has begun, an error
// can only end it; the client connects again and is then told why.
func (a *api) getStream(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	selection := c.selection(defaultLimit)
	w := watcher{c: c}
	withState := c.flag("state")
	c.refuse(c.buffer.checkStream())
	if c.invalid != nil {
		return c.invalid
	}
	head, err := c.claimHead("too_many_watchers")
	if err != nil {
		return err
	}
	defer head.Release()
	for page, err := range a.service.Streams.Watch(c.ctx, q, selection) {
		if err != nil {
			return err
		}
		opening := []byte("{")
		if withState {
			opening = stateOpening(page, a.service.Store.Now())
		}
		err = w.offer(page, opening)
		// If there is no room for this page, a stream that has begun skips it and sends a later one.
		if err != nil && (!c.Writer.Written() || !errors.Is(err, errNoRoomForReply)) {
			return err
		}
	}
	return nil
}

// The parts of a stream. A body is one line and ends with its line break.
var eventStart, eventEnd, heartbeat = []byte("event: leaderboard\ndata: "), []byte("\n"), []byte(": heartbeat\n\n")

// A watcher is the client of a stream, and what it was last sent.
type watcher struct {
	c           *exchange
	sentTag     string
	sentOpening []byte
	sentAt      time.Time
}

// offer sends a page if it has changed, and else a heartbeat if one is due.
// All who watch a page are sent the same bytes, with no copy for each.
func (w *watcher) offer(page *read.Page, opening []byte) error {
	defer w.c.releaseReply()
	if err := w.c.claimReply(page, page.Size()); err != nil {
		return err
	}
	body := render(page).body
	if body.ETag == w.sentTag && bytes.Equal(opening, w.sentOpening) {
		w.c.releaseReply()
		if time.Since(w.sentAt) < heartbeatEvery {
			return nil
		}
		return w.push(heartbeat)
	}
	if err := w.c.claimReply(&body.Bytes[0], len(body.Bytes)); err != nil {
		return err
	}
	w.sentTag = body.ETag
	w.sentOpening = opening
	return w.push(eventStart, opening, body.Bytes[1:], eventEnd)
}

func (w *watcher) push(parts ...[]byte) error {
	if !w.c.Writer.Written() {
		setTraceHeaders(w.c)
		w.c.Header("Content-Type", "text/event-stream")
		w.c.Header("Cache-Control", "no-store")
		w.c.Header("X-Accel-Buffering", "no") // or nginx would hold events back
	}
	w.sentAt = time.Now()
	out := pace(w.c, streamWriteTimeout)
	for _, part := range parts {
		if _, err := out.Write(part); err != nil {
			return err
		}
	}
	return out.control.Flush()
}

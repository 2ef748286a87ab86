package controller

import (
	"io"
	"net/http"
	"os"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file bounds the memory that is held for clients while bytes travel to or from them. Large replies,
// large request bodies, downloads and the headers of long-lived requests each claim room in a budget. When
// a budget is used up, clients that have stalled are dropped to make room.

const (
	// smallBytes is the most that is held without a claim. It is about what an open
	// connection costs anyway, and keeps the budgets out of the way of a top 50.
	smallBytes = 64 << 10
	// maxReplyBytes is the budget of the public. Callers with a key have another as large.
	maxReplyBytes = 48 << 20
	// maxDownloads bounds in the same way the files that wait on disk for their clients.
	maxDownloads = 32
	// maxRequestBytes is the budget for request bodies, which only callers with a key may send.
	maxRequestBytes = 48 << 20
	// A request that stays open holds its address and its headers all the while. The first
	// freeHeadBytes of each are bounded by the number of streams and waiters, and the rest by maxHeadBytes.
	freeHeadBytes = 4 << 10
	maxHeadBytes  = 128 << 20

	// A large reply is written in chunks, so that its progress shows.
	chunkBytes = 32 << 10
	// A client that takes no chunk for stallTimeout is dropped even if there is room.
	stallTimeout = 30 * time.Second
)

type budgets struct {
	replies, downloads, heads limit.PerAudience[*limit.Budget]
	requests                  *limit.Budget
}

func newBudgets() *budgets {
	return &budgets{
		replies:   limit.NewAudienceBudgets(maxReplyBytes),
		downloads: limit.NewAudienceBudgets(maxDownloads),
		requests:  limit.NewBudget(maxRequestBytes),
		heads:     limit.NewAudienceBudgets(maxHeadBytes),
	}
}

var (
	errNoRoomForReply = ranking.Unavailable.Errorf("overloaded",
		"too many large replies are being sent; try again, or ask for fewer entries")
	errNoRoomForRequest = ranking.Unavailable.Errorf("overloaded",
		"too many large bodies are being received; try again, or send smaller batches")
)

// claimReply claims room for size bytes of the reply, and gives up any earlier claim for it. Requests that
// pass the same key hold the same bytes, which are then counted once.
func (c *exchange) claimReply(key any, size int) error {
	ok := true
	switch {
	case size <= smallBytes:
		c.releaseReply()
	case c.replyClaim != nil:
		ok = c.replyClaim.Exchange(key, size)
	default:
		c.replyClaim, ok = c.budgets.replies.For(c.keyed).Claim(key, size)
	}
	if !ok {
		c.releaseReply()
		return errNoRoomForReply
	}
	return nil
}

func (c *exchange) releaseReply() {
	c.replyClaim.Release()
	c.replyClaim = nil
}

// claimHead takes room for the address and the headers of a request that stays open.
// The caller releases the claim, which is nil for an ordinary request.
func (c *exchange) claimHead(code string) (*limit.Claim, error) {
	size := len(c.Request.RequestURI) + fieldBytes(c.query) + fieldBytes(c.Request.Header)
	if size <= freeHeadBytes {
		return nil, nil
	}
	// An idle connection would go on holding the first line of its last request.
	c.Header("Connection", "close")
	claim, ok := c.budgets.heads.For(c.keyed).Claim(nil, size-freeHeadBytes)
	if !ok {
		return nil, ranking.Busy.Errorf(code,
			"too many long requests are open; name fewer users, or send shorter headers")
	}
	return claim, nil
}

// fieldBytes estimates the memory of a parsed query or header.
func fieldBytes(fields map[string][]string) (size int) {
	const entryBytes, valueBytes = 96, 24
	for name, values := range fields {
		size += entryBytes + len(name)
		for _, value := range values {
			size += valueBytes + len(value)
		}
	}
	return size
}

// A pacedWriter writes a reply for as long as its client keeps taking it.
type pacedWriter struct {
	out     io.Writer
	control *http.ResponseController
	claim   *limit.Claim  // nil for a small reply
	timeout time.Duration // for each chunk
}

// pace returns a writer that drops a client who takes no chunk within the timeout. A failure to set a
// deadline is ignored, here and in Write. Either the connection is closed, which a write reports, or the
// writer has no connection and so cannot stall.
func pace(c *exchange, timeout time.Duration) pacedWriter {
	control := http.NewResponseController(c.Writer)
	claim := c.replyClaim
	if claim != nil {
		claim.BeginTransfer(func() { _ = control.SetWriteDeadline(time.Now()) })
	}
	return pacedWriter{out: c.Writer, control: control, claim: claim, timeout: timeout}
}

func (w pacedWriter) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		// Another request drops this one by setting its deadline to now. So the deadline is extended
		// before the check for a drop, and never after it.
		_ = w.control.SetWriteDeadline(time.Now().Add(w.timeout))
		if w.claim != nil && !w.claim.Moved() {
			_ = w.control.SetWriteDeadline(time.Now())
			return written, os.ErrDeadlineExceeded
		}
		var n int
		n, err = w.out.Write(p[written:min(written+chunkBytes, len(p))])
		written += n
	}
	return written, err
}

// A claimingReader reads a request's body, and claims room once that proves large.
// The room is kept until the request ends, as what is decoded from it lives that long.
type claimingReader struct {
	c    *exchange
	body io.Reader
	read int
}

func (r *claimingReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p[:min(len(p), chunkBytes)])
	r.read += n
	if r.read <= smallBytes {
		return n, err
	}
	c := r.c
	if c.bodyClaim == nil {
		// The text, its decoded form and the result are all held at once.
		const copies = 4
		size := maxBodyBytes
		if length := c.Request.ContentLength; length > 0 {
			size = int(min(length, maxBodyBytes))
		}
		claim, ok := c.budgets.requests.Claim(nil, copies*size)
		if !ok {
			return n, errNoRoomForRequest
		}
		c.bodyClaim = claim
		control := http.NewResponseController(c.Writer)
		claim.BeginTransfer(func() { _ = control.SetReadDeadline(time.Now()) })
	}
	if err != nil {
		c.bodyClaim.EndTransfer()
	}
	if !c.bodyClaim.Moved() {
		return n, errNoRoomForRequest
	}
	return n, err
}

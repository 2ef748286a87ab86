package controller

import (
	"io"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxBufferedWait is short because on Lambda each waiting request occupies a whole instance, and the
// gateway soon times out.
const maxBufferedWait = 5 * time.Second

// A replyBuffer is [Config.MaxReplyBytes]: the size of the buffer in which a deployment holds each reply
// until it is whole. It is zero on an ordinary server, where the checks below always pass.
type replyBuffer int

func (b replyBuffer) checkStream() error {
	if b > 0 {
		return ranking.Invalid.Errorf("cannot_stream",
			"this deployment sends each reply whole, and so has no streams; poll the leaderboard route")
	}
	return nil
}

func (b replyBuffer) checkWait(wait time.Duration) error {
	if b > 0 && wait > maxBufferedWait {
		return ranking.Invalid.Errorf("cannot_stream",
			"in this deployment wait may be at most %d; ask again after that", maxBufferedWait/time.Second)
	}
	return nil
}

func (b replyBuffer) checkSize(bytes int) error {
	if b > 0 && bytes > int(b) {
		return ranking.TooLarge.Errorf("reply_too_large",
			"this deployment cannot send over %d bytes; accept gzip, ask for fewer entries, "+
				"or use the command leaderboard export", b)
	}
	return nil
}

// A boundedWriter ends an export as soon as it is too large to send.
type boundedWriter struct {
	out     io.Writer
	buffer  replyBuffer
	written int
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	w.written += len(p)
	if err := w.buffer.checkSize(w.written); err != nil {
		return 0, err
	}
	return w.out.Write(p)
}

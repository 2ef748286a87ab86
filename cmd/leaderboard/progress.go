package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progress tells standard error how far a long command has come. Failing to
// write it fails nothing.
type progress interface {
	add(n int)
	// clear makes room for a line of other output.
	clear()
	end()
}

const unknownTotal = -1

// newProgress draws a bar only on a terminal, since a pipe or a log file would
// keep every frame of it.
func newProgress(doing string, total int64) progress {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return newProgressLines(os.Stderr, doing, total)
	}
	return progressBar{total: total, bar: progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(500*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // or it starts a goroutine that races with Add
	)}
}

type progressBar struct {
	bar   *progressbar.ProgressBar
	total int64
}

func (p progressBar) add(n int) { _ = p.bar.Add(n) }

func (p progressBar) clear() { _ = p.bar.Clear() }

func (p progressBar) end() {
	if p.total == unknownTotal {
		_ = p.bar.Finish() // Otherwise the bar would go on showing an old count.
	}
	fmt.Fprintln(os.Stderr)
}

// progressInterval is the least time between two lines of progress.
const progressInterval = 10 * time.Second

// progressLines writes a plain line now and then, and none for a short command.
type progressLines struct {
	out   io.Writer
	doing string
	total int64

	mu   sync.Mutex
	done int64
	last time.Time
}

func newProgressLines(out io.Writer, doing string, total int64) *progressLines {
	return &progressLines{out: out, doing: doing, total: total, last: time.Now()}
}

func (p *progressLines) add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += int64(n)
	if time.Since(p.last) < progressInterval {
		return
	}
	p.last = time.Now()
	if p.total == unknownTotal {
		fmt.Fprintf(p.out, "%s: %d\n", p.doing, p.done)
	} else {
		fmt.Fprintf(p.out, "%s: %d of %d\n", p.doing, p.done, p.total)
	}
}

func (*progressLines) clear() {}

func (*progressLines) end() {}

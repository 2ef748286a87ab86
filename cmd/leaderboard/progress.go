package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A progress bar goes to standard error. Failing to draw it fails nothing.
type progress struct{ bar *progressbar.ProgressBar }

const unknownTotal = -1

func newProgress(doing string, total int64) progress {
	return progress{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(500*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // or it starts a goroutine that races with Add
	)}
}

func (p progress) add(n int) { _ = p.bar.Add(n) }

// clear makes room for a line of other output.
func (p progress) clear() { _ = p.bar.Clear() }

func (progress) end() { fmt.Fprintln(os.Stderr) }

// finish is end for a bar with no total, which would rest on an old count.
func (p progress) finish() {
	_ = p.bar.Finish()
	p.end()
}

// Package clics follows the event feed of an ICPC judge system, in the format of the
// Contest API (CLICS).
//
// Lines are not turned into events one for one, because a feed repeats and revises its
// objects. They build up a picture of the contest (feed.go). At each lull in the feed, the
// contest is brought in line with that picture (translate.go, apply.go, rerun.go). So the
// contest itself is the only state (log.go), and a feed can be read again from its start at any time.
package clics

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	// maxLineBytes has room for a line with every team.
	maxLineBytes = 16 << 20
	// lull is how long the feed must be quiet before the lines that have come are applied.
	lull = 100 * time.Millisecond
	// maxDelay is the longest that a line waits if there is no lull. It applies only after the first lull,
	// so that a backlog is applied as a whole, and verdicts that it later revises are never written.
	maxDelay = time.Second
	// A feed that stays open is taken to have sent all that it has after this long a silence.
	silence = 3 * time.Second
)

// A Follower applies feeds to contests.
type Follower struct {
	store    *store.Store
	contests *contests.Manager
	writer   *write.Writer
}

// NewFollower returns a Follower.
func NewFollower(s *store.Store, m *contests.Manager, w *write.Writer) *Follower {
	return &Follower{store: s, contests: m, writer: w}
}

// A Summary says what a feed had. Its counts are valid even if Follow returns an error.
type Summary struct {
	Lines, Teams, Problems, Submissions int
	Changes                             int  // that were made to teams and submissions
	IsFinalized                         bool // the judges have declared the results complete, and the feed has them
	AwaitsThaw                          bool // the board is still frozen, and the feed may yet end that
}

// Follow reads a feed until it or ctx ends. A line that cannot be read ends it
// too, once the lines before it have been applied.
func (fo *Follower) Follow(
	ctx context.Context, contestID string, source io.Reader, warn func(string),
) (Summary, error) {
	if err := ranking.CheckContestID(contestID); err != nil {
		return Summary{}, err
	}
	f := newFeed()
	m := &mirror{
		Follower: fo, contestID: contestID, warn: warn,
		warned: map[string]bool{}, entrants: map[string]ranking.Entrant{},
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines, err := follow(ctx, readLines(ctx, source), f, m)
	summary := Summary{
		Lines: lines, Teams: len(f.teams), Problems: len(f.problems), Submissions: len(f.submissions),
		Changes: m.appended,
	}
	switch {
	case err != nil:
		return summary, err
	case !f.hasStart():
		return summary, errors.New("the feed has no contest with a start time, so nothing was written")
	case m.wasAhead:
		warn("the contest is already further along than this feed, so nothing was written")
		return summary, nil
	case m.withheld > 0:
		m.warnOnce("%d of the submissions are left as they are, since this feed may be older or cut short", m.withheld)
	}
	summary.IsFinalized = f.isFinalized() && !m.seemsCut(f)
	summary.AwaitsThaw = m.isFrozen && (f.state.Thawed.isSet || !f.state.EndOfUpdates.isSet)
	return summary, nil
}

func follow(ctx context.Context, lines <-chan line, f *feed, m *mirror) (count int, err error) {
	var lulled, overdue, silent, thawed <-chan time.Time // nil while nothing waits for them
	for hadLull := false; ; {
		select {
		case <-ctx.Done():
			return count, context.Cause(ctx)
		case l, more := <-lines:
			if !more {
				m.isAtEnd = true
				return count, m.apply(ctx, f)
			}
			count++
			if len(l.text) == 0 && l.err == nil { // A server sends blank lines to keep the connection open.
				continue
			}
			m.isAtEnd, silent = false, nil
			if l.err == nil {
				l.err = f.read(l.text, count)
			}
			if l.err != nil {
				return count, cmp.Or(m.apply(ctx, f), fmt.Errorf("line %d: %w", count, l.err))
			}
			lulled = time.After(lull)
			if hadLull && overdue == nil {
				overdue = time.After(maxDelay)
			}
			continue
		case <-lulled:
			hadLull = true
		case <-silent:
			m.isAtEnd = true
		case <-overdue:
		case <-thawed:
		}
		lulled = nil
		overdue = nil
		silent = nil
		thawed = nil
		if now := m.store.Now(); f.state.Thawed.isSet && !f.isThawed(now) {
			thawed = time.After(f.state.Thawed.at.Time().Sub(now.Time()))
		}
		if err := m.apply(ctx, f); err != nil {
			return count, err
		}
		if !m.isAtEnd {
			silent = time.After(silence)
		}
	}
}

type line struct {
	text []byte
	err  error
}

// readLines reads in the background, so that a lull of the source can be noticed.
func readLines(ctx context.Context, source io.Reader) <-chan line {
	lines := make(chan line, 16)
	send := func(l line) bool {
		select {
		case lines <- l:
			return true
		case <-ctx.Done():
			return false
		}
	}
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(source)
		scanner.Buffer(nil, maxLineBytes)
		for scanner.Scan() && send(line{text: bytes.Clone(bytes.Trim(scanner.Bytes(), " \t\uFEFF"))}) {
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			send(line{err: fmt.Errorf("it is longer than the limit of %d MiB", maxLineBytes>>20)})
		} else if err != nil {
			send(line{err: err})
		}
	}()
	return lines
}

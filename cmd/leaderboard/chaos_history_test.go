package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// promisedAge is how old a read may be under a fault, unless it is fresh.
const promisedAge = time.Second

// A history is every answer that clients were given. Times are since its start.
type history struct {
	writes []write
	reads  []read
}

type write struct {
	sent, answered time.Duration // from the first try to the last
	eventID, user  string
	points         int64
	client.Result
}

type read struct {
	sent, answered   time.Duration
	path, user       string // no user for the top
	fresh, calm, hit bool
	total            int
	lines            []line
}

type line struct {
	rank  int
	user  string
	score int64
}

func lineOf(e client.Entry) line {
	score, _ := e.Score.Int64() // the contest has no decimals
	return line{e.Rank, e.UserID, score}
}

type event struct {
	Seq     int64
	EventID string `json:"event_id"`
	UserID  string `json:"user_id"`
	Score   int64
}

func (h *history) String() string {
	var duplicates, calm, fresh, hits, rankHits int
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, w := range h.writes {
		count(&duplicates, w.Duplicate)
	}
	for _, r := range h.reads {
		count(&calm, r.calm)
		count(&fresh, r.fresh)
		count(&hits, r.hit)
		count(&rankHits, r.hit && r.user != "")
	}
	return fmt.Sprintf("%d writes, %d of them answered as duplicates; %d reads: %d before any fault, %d fresh, %d from the cache (%d of them ranks)",
		len(h.writes), duplicates, len(h.reads), calm, fresh, hits, rankHits)
}

// checkWrites wants the log to be exactly the acknowledged writes, each at the
// seq that it was told, with no gap. It leaves the writes in that order.
func (h *history) checkWrites(log []event) error {
	slices.SortFunc(h.writes, func(a, b write) int { return cmp.Compare(a.Seq, b.Seq) })
	for i, w := range h.writes[:min(len(log), len(h.writes))] {
		if want := (event{int64(i + 1), w.eventID, w.user, w.points}); log[i] != want || w.Seq != want.Seq {
			return fmt.Errorf("event %d is %+v, and the write acknowledged there is %+v", i+1, log[i], w)
		}
	}
	if len(log) != len(h.writes) {
		return fmt.Errorf("%d writes were acknowledged, and the log has %d", len(h.writes), len(log))
	}
	return nil
}

// A window is a read and the prefixes of the log that it may show: from all
// that was acknowledged in time, to all that had been sent when it was answered.
type window struct {
	read
	from, to int
}

func (h *history) windows() []window {
	// Some event from i on was acknowledged by acked[i]; all up to i were sent by sent[i].
	n := len(h.writes)
	acked, sent := make([]time.Duration, n), make([]time.Duration, n)
	for i := range n {
		sent[i], acked[n-1-i] = h.writes[i].sent, h.writes[n-1-i].answered
		if i > 0 {
			sent[i], acked[n-1-i] = max(sent[i], sent[i-1]), min(acked[n-1-i], acked[n-i])
		}
	}
	windows := make([]window, len(h.reads))
	for i, r := range h.reads {
		due := r.sent
		if !r.fresh && !r.calm {
			due -= promisedAge
		}
		windows[i] = window{r, sort.Search(n, func(j int) bool { return acked[j] >= due }), sort.Search(n, func(j int) bool { return sent[j] > r.answered })}
	}
	slices.SortFunc(windows, func(a, b window) int { return a.from - b.from })
	return windows
}

// checkReads replays the log on a sorted slice, and wants each read to be that
// slice at some moment of its window.
func (h *history) checkReads(log []event) error {
	var board []line
	var open []window
	coming := h.windows()
	for seq := 0; seq <= len(log); seq++ {
		if seq > 0 {
			board = withScore(board, log[seq-1])
		}
		for ; len(coming) > 0 && coming[0].from == seq; coming = coming[1:] {
			open = append(open, coming[0])
		}
		open = slices.DeleteFunc(open, func(w window) bool { return seq <= w.to && w.shows(board) })
		if i := slices.IndexFunc(open, func(w window) bool { return w.to <= seq }); i >= 0 {
			return fmt.Errorf("this read shows the board at no seq of its window: %+v", open[i])
		}
	}
	return nil
}

// withScore moves a user to the end of their new tie, as the latest to reach it.
func withScore(board []line, e event) []line {
	moved := line{user: e.UserID, score: e.Score}
	if i := slices.IndexFunc(board, func(l line) bool { return l.user == e.UserID }); i >= 0 {
		moved.score += board[i].score
		board = slices.Delete(board, i, i+1)
	}
	board = slices.Insert(board, sort.Search(len(board), func(i int) bool { return board[i].score < moved.score }), moved)
	for i := range board {
		board[i].rank = i + 1
	}
	return board
}

func (r *read) shows(board []line) bool {
	from, to := 0, chaosTop
	if r.user != "" {
		at := slices.IndexFunc(board, func(l line) bool { return l.user == r.user })
		from, to = max(at-1, 0), at+2
	}
	return r.total == len(board) && slices.Equal(r.lines, board[from:min(to, len(board))])
}

// A step adds points to one user's score, or none, and may see the score afterwards.
type step struct {
	points, score int64
	seen          bool
}

// checkLinearizable treats each user's score as a counter. Linearizability
// holds for all of them if it does for each; checkReads ties them together.
func (h *history) checkLinearizable() error {
	byUser := map[string][]porcupine.Operation{}
	add := func(user string, s step, sent, answered time.Duration) {
		byUser[user] = append(byUser[user], porcupine.Operation{Input: s, Call: int64(sent), Return: int64(answered)})
	}
	for _, w := range h.writes {
		// A duplicate shows the entry as it is by then.
		add(w.user, step{w.points, lineOf(*w.Entry).score, !w.Duplicate}, w.sent, w.answered)
	}
	for _, r := range h.reads {
		for i := 0; r.fresh && i < len(r.lines); i++ {
			add(r.lines[i].user, step{score: r.lines[i].score, seen: true}, r.sent, r.answered)
		}
	}
	counter := porcupine.Model{
		Init: func() any { return int64(0) },
		Step: func(state, input, _ any) (bool, any) {
			s := input.(step)
			score := state.(int64) + s.points
			return !s.seen || s.score == score, score
		},
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		if result := porcupine.CheckOperationsTimeout(counter, byUser[user], time.Minute); result != porcupine.Ok {
			return fmt.Errorf("the writes and fresh reads of %s are not shown to be linearizable: %s", user, result)
		}
	}
	return nil
}

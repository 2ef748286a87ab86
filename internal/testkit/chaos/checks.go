package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/anishathalye/porcupine"
)

// maxStaleness is how old a read may be under a fault, unless it asked to be fresh.
const maxStaleness = time.Second

// Check returns the first broken promise of each contest, or nil if there is none.
func (h *History) Check() error {
	if len(h.Contests) == 0 {
		return errors.New("the history has no contest")
	}
	var broken []error
	writes := map[string]map[string][]Write{}
	for _, c := range h.Contests {
		writes[c.ID] = c.writesByUser()
		if err := c.check(); err != nil {
			broken = append(broken, fmt.Errorf("contest %s: %w", c.ID, err))
		}
	}
	for _, s := range h.Series {
		if err := s.check(writes); err != nil {
			broken = append(broken, fmt.Errorf("contest %s: %w", s.ID, err))
		}
	}
	if h.Leagues != nil {
		if err := h.Leagues.check(); err != nil {
			broken = append(broken, fmt.Errorf("contest leagues: %w", err))
		}
	}
	for _, t := range h.Trimmings {
		if err := t.check(); err != nil {
			broken = append(broken, fmt.Errorf("contest %s: %w", t.ID, err))
		}
	}
	return errors.Join(broken...)
}

// check takes a copy, since it adds to the writes.
func (c Contest) check() error {
	if c.Log == nil {
		return errors.New("the run ended before it read the log, so nothing can be checked")
	}
	if c.Partitions > 0 {
		return c.checkPartitions()
	}
	if err := c.checkLog(); err != nil {
		return err
	}
	if err := c.checkReads(); err != nil {
		return err
	}
	return c.checkLinearizable()
}

// checkLog also gives the contest a write for each event, in the log's order.
func (c *Contest) checkLog() error {
	if seals := count(c.Log, func(e Event) bool { return e.Kind == "seal" }); seals < c.Seals {
		return fmt.Errorf("%d seals were acknowledged, and the log has %d", c.Seals, seals)
	}
	// A seal's answer has no seq, and a try that was given up may still take effect. So
	// seals and unseals are taken from the log, and may have happened at any time.
	c.Writes = slices.Clone(c.Writes)
	for _, e := range c.Log {
		if e.Kind != "score" {
			c.Writes = append(c.Writes, Write{Seq: e.Seq, Answered: math.MaxInt64})
		}
	}
	// From here on, Writes[i] must be the write of Log[i].
	slices.SortFunc(c.Writes, func(a, b Write) int { return cmp.Compare(a.Seq, b.Seq) })
	return c.checkWrites()
}

// checkWrites wants the log to be exactly the acknowledged writes, each at the
// seq that it was told, with no gap.
func (c *Contest) checkWrites() error {
	for i, w := range c.Writes[:min(len(c.Log), len(c.Writes))] {
		want := Event{int64(i + 1), c.Log[i].Kind, w.EventID, w.User, w.Points}
		if c.Log[i] != want || w.Seq != want.Seq {
			return fmt.Errorf("event %d is %+v, and the write acknowledged there is %+v", i+1, c.Log[i], w)
		}
	}
	if len(c.Log) != len(c.Writes) {
		return fmt.Errorf("%d writes were acknowledged, and the log has %d", len(c.Writes), len(c.Log))
	}
	return nil
}

// A window is a read and the lengths of the log at which it may show the board.
// The shortest has every write that was acknowledged in time for the read. The
// longest has every write that had been sent when the read was answered.
type window struct {
	Read
	index    int // among the contest's reads
	from, to int
}

// windows returns the window of each read, ordered by where they begin.
func (c *Contest) windows() []window {
	// Writes 0 to i had all been sent at allSent[i]. The first answer to write i or a
	// later one came at committed[i], which proves that write i was committed by then.
	n := len(c.Writes)
	allSent, committed := make([]time.Duration, n), make([]time.Duration, n)
	for i, w := range c.Writes {
		allSent[i], committed[i] = w.Sent, w.Answered
	}
	for i := 1; i < n; i++ {
		allSent[i] = max(allSent[i], allSent[i-1])
	}
	for i := n - 2; i >= 0; i-- {
		committed[i] = min(committed[i], committed[i+1])
	}

	windows := make([]window, len(c.Reads))
	for i, r := range c.Reads {
		due := r.Sent
		if !r.Fresh && !r.Calm {
			due -= maxStaleness
		}
		windows[i] = window{
			Read: r, index: i,
			from: sort.Search(n, func(j int) bool { return committed[j] >= due }),
			to:   sort.Search(n, func(j int) bool { return allSent[j] > r.Answered }),
		}
	}
	slices.SortFunc(windows, func(a, b window) int { return a.from - b.from })
	return windows
}

// checkReads replays the log on a sorted slice, and wants each read to show that
// slice at some moment of its window.
func (c *Contest) checkReads() error {
	var state boards
	var unmatched []window
	coming := c.windows()
	for seq := 0; seq <= len(c.Log); seq++ {
		if seq > 0 {
			state.apply(c.Log[seq-1])
		}
		for ; len(coming) > 0 && coming[0].from == seq; coming = coming[1:] {
			unmatched = append(unmatched, coming[0])
		}
		unmatched = slices.DeleteFunc(unmatched, func(w window) bool { return seq <= w.to && w.shows(state) })
		if i := slices.IndexFunc(unmatched, func(w window) bool { return w.to <= seq }); i >= 0 {
			w := unmatched[i]
			return fmt.Errorf("this read shows the board at no seq from %d to %d: %+v", w.from, w.to, w.Read)
		}
	}
	return nil
}

// boards are those of a contest at one seq. Where a contest has periods, all its scores
// are on one day, whose board is therefore the overall one unless it is sealed.
type boards struct {
	overall, sealed []Entry
	isSealed        bool
}

func (b *boards) apply(e Event) {
	if e.Kind == "score" {
		b.overall = withScore(b.overall, e)
	} else {
		b.sealed, b.isSealed = slices.Clone(b.overall), e.Kind == "seal"
	}
}

// withScore moves a user to the end of their new tie, as the latest to reach it.
func withScore(board []Entry, e Event) []Entry {
	moved := Entry{User: e.UserID, Score: e.Score}
	if i := slices.IndexFunc(board, func(old Entry) bool { return old.User == e.UserID }); i >= 0 {
		moved.Score += board[i].Score
		board = slices.Delete(board, i, i+1)
	}
	board = slices.Insert(board, sort.Search(len(board), func(i int) bool { return board[i].Score < moved.Score }), moved)
	for i := range board {
		board[i].Rank = i + 1
	}
	return board
}

func (r *Read) shows(state boards) bool {
	board, isFinal := state.overall, r.OfDay && state.isSealed
	if isFinal {
		board = state.sealed
	}
	from, to := 0, topSize
	if r.User != "" {
		at := slices.IndexFunc(board, func(e Entry) bool { return e.User == r.User })
		from, to = max(at-1, 0), at+2
	}
	return r.Final == isFinal && r.Total == len(board) && slices.Equal(r.Entries, board[from:min(to, len(board))])
}

// A step adds points to one user's score, or none, and may see the score afterwards.
type step struct {
	points, score int64
	seen          bool
}

// checkLinearizable treats each user's score as a counter. Linearizability
// holds for all of them if it does for each; checkReads ties them together.
func (c *Contest) checkLinearizable() error {
	byUser := map[string][]porcupine.Operation{}
	add := func(user string, s step, sent, answered time.Duration) {
		byUser[user] = append(byUser[user], porcupine.Operation{Input: s, Call: int64(sent), Return: int64(answered)})
	}
	for _, w := range c.Writes {
		if w.User == "" { // a seal or an unseal
			continue
		}
		// The answer to a duplicate has the score at the retry, and not at the write.
		add(w.User, step{points: w.Points, score: w.Score, seen: !w.Duplicate}, w.Sent, w.Answered)
	}
	for _, r := range c.Reads {
		if !r.Fresh || r.Final {
			continue
		}
		for _, e := range r.Entries {
			add(e.User, step{score: e.Score, seen: true}, r.Sent, r.Answered)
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

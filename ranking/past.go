package ranking

import (
	"maps"
	"slices"
	"sort"
)

// MaxPastEvents bounds the events that are folded for a [Past].
const MaxPastEvents = 500_000

// ErrLogTooLong refuses a read of the past beyond that.
var ErrLogTooLong = TooLarge.Errorf("log_too_long", "the past is worked out from the log, and this would take over %d events", MaxPastEvents)

// CheckPast refuses a contest whose log does not tell its past.
func (c *Contest) CheckPast() error {
	if c.IsSeries() {
		return InvalidField("as_of and history", "are not for a series, whose log has only the sums as they were worked out; ask its sources")
	}
	return nil
}

// A Past is one board after each of its scores. The log is folded once, as for any replay,
// and every state that a user passes through is kept. The board at any time is then a
// search in each user's states. A Past never changes, and may be shared.
type Past struct {
	Contest *Contest
	Board   Board

	states int
	tracks map[string]*track
	solves map[string][]Solve // the first of each decaying task, by anyone in the board's view
}

// A track is one user's states, in order.
type track struct {
	listing Key // their entry until a score gives them one, or zero
	states  []state
}

// A state is a user's entry and one of their cells just after a score. Neither has
// the values of decaying tasks, which depend on the time that is asked for.
type state struct {
	at     Instant
	key    Key // zero if they have no entry yet
	task   string
	cell   Cell
	solves bool // this very score solved the task
}

// With returns the past of a later state of the contest, given the logs of all the users
// who have had events since. The zero Past is that of an empty log.
func (p *Past) With(c *Contest, b Board, logs map[string]*Record, solves map[string][]Solve) *Past {
	next := &Past{Contest: c, Board: b, states: p.states, tracks: make(map[string]*track, len(p.tracks)+len(logs)), solves: solves}
	maps.Copy(next.tracks, p.tracks)
	for userID, r := range logs {
		next.states -= len(next.tracks[userID].all())
		next.tracks[userID] = r.track(c, b)
		next.states += len(next.tracks[userID].states)
	}
	return next
}

// Size counts the states and the users, which take most of its memory.
func (p *Past) Size() int { return p.states + len(p.tracks) }

func (t *track) all() []state {
	if t == nil {
		return nil
	}
	return t.states
}

func (r *Record) track(c *Contest, b Board) *track {
	p, t := r.Replayer(c), &track{}
	folded := p.record
	for _, e := range p.addAllButScores(r.Log) {
		if !slices.Contains(p.boardsOf(e), b) {
			continue
		}
		folded.fold(c, e, []Board{b})
		tally, cell := folded.Tallies[b], folded.Cells[Slot{b, e.Task}]
		if c.isPlain(b, e.Task) {
			cell = tally.Plain
			cell.Pending = folded.Cells[Slot{b, plainPending}].Pending
		}
		t.states = append(t.states, state{at: e.At, key: tally.Key, task: e.Task, cell: cell, solves: cell.Solve.Seq == e.Seq})
	}
	unscored := Record{Entrant: folded.Entrant}
	unscored.list(c)
	t.listing = unscored.Tallies[b].Key
	return t
}

// before returns the states that the scores before a time have left.
func (t *track) before(at Instant) []state {
	states := t.all()
	return states[:sort.Search(len(states), func(i int) bool { return states[i].at >= at })]
}

// A PastStanding is a board as it stood at one time. It implements [Standing].
type PastStanding struct {
	Prefix
	past   *Past
	at     Instant
	values map[string]int64 // of the decaying tasks
	totals map[string]TaskTotal
}

// Before returns the standing from the scores before a time.
func (p *Past) Before(at Instant) *PastStanding {
	st := &PastStanding{past: p, at: at, values: map[string]int64{}}
	for _, task := range p.Contest.Tasks.All() {
		if solves := p.solves[task.ID]; task.Decays() {
			st.values[task.ID] = p.Contest.Value(task.ID, int64(sort.Search(len(solves), func(i int) bool { return solves[i].At >= at })))
		}
	}
	st.Entries = make([]Entry, 0, len(p.tracks))
	for userID, t := range p.tracks {
		if key := st.keyOf(t); key.Seq != 0 {
			st.Entries = append(st.Entries, Entry{userID, key})
		}
	}
	slices.SortFunc(st.Entries, func(a, b Entry) int { return a.Compare(b.Key) })
	st.Of, st.totals = int64(len(st.Entries)), st.sumTasks()
	return st
}

// keyOf is zero for a user who had no entry.
func (st *PastStanding) keyOf(t *track) Key {
	states := t.before(st.at)
	if len(states) == 0 || states[len(states)-1].key.Seq == 0 {
		return t.listing
	}
	key := states[len(states)-1].key
	for i := 0; i < len(states) && len(st.values) > 0; i++ {
		if states[i].solves {
			key.Score += st.values[states[i].task]
		}
	}
	return key
}

// Size is that of the [Past] in users, as a standing keeps their list alive.
func (st *PastStanding) Size() int { return len(st.past.tracks) }

// Subject returns the contest and the board.
func (st *PastStanding) Subject() (*Contest, Board) { return st.past.Contest, st.past.Board }

// Find implements [Standing], without a search of the entries.
func (st *PastStanding) Find(userIDs []string) (found []Entry, err error) {
	for _, id := range userIDs {
		if t := st.past.tracks[id]; t != nil && st.keyOf(t).Seq != 0 {
			found = append(found, Entry{id, st.keyOf(t)})
		}
	}
	return found, nil
}

// CellsOf returns a user's cells by task.
func (st *PastStanding) CellsOf(userID string) map[string]Cell {
	cells := map[string]Cell{}
	for _, s := range st.past.tracks[userID].before(st.at) {
		if value, decays := st.values[s.task]; decays && s.cell.IsSolved() {
			s.cell.Score = value
		}
		if s.cell != (Cell{}) {
			cells[s.task] = s.cell
		}
	}
	return cells
}

// TaskTotals returns those of the listed tasks.
func (st *PastStanding) TaskTotals() (map[string]TaskTotal, error) { return st.totals, nil }

func (st *PastStanding) sumTasks() map[string]TaskTotal {
	if st.past.Contest.Tasks == nil {
		return nil
	}
	totals, firsts := map[string]TaskTotal{}, map[string]Stamp{}
	for task, value := range st.values {
		totals[task] = TaskTotal{Value: value}
	}
	seen := map[string]bool{}
	for userID, t := range st.past.tracks {
		clear(seen)
		for _, s := range slices.Backward(t.before(st.at)) {
			if !s.cell.Listed || seen[s.task] {
				continue
			}
			total := totals[s.task]
			total.Attempts += s.cell.Attempts
			if s.cell.IsSolved() {
				if total.Solved == 0 || s.cell.Solve.Compare(firsts[s.task]) < 0 {
					total.First, firsts[s.task] = userID, s.cell.Solve
				}
				total.Solved++
			}
			totals[s.task], seen[s.task] = total, true
		}
	}
	return totals
}

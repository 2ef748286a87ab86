package ranking

import "slices"

// A PendingScore is a score that awaits its verdict.
type PendingScore struct {
	Task   string
	At     Instant
	Boards []Board // on which it would count
}

// PendingScores returns those of the user that would count on any board. The record's
// log needs no scores but the pending ones.
func (r *Record) PendingScores(part *Partition) (runs []PendingScore) {
	p := r.Replayer(part)
	for _, e := range p.addAllButScores(r.Log) {
		if boards := p.boardsOf(e); e.Verdict == Pending && len(boards) > 0 {
			runs = append(runs, PendingScore{Task: e.Task, At: e.At, Boards: boards})
		}
	}
	return runs
}

// MayPrecede reports whether the run may yet come before a solve of its task on a board.
//
// A verdict has the time of its run and a new seq, so a run of the same time cannot. Nor
// can one from behind a freeze, which is later than every solve that the public sees.
func (run PendingScore) MayPrecede(b Board, solve Stamp) bool {
	return run.At < solve.At && slices.Contains(run.Boards, b)
}

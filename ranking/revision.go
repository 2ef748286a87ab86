package ranking

import "maps"

// A final board has a revision, by which a payout can tell that the board is no longer the
// one that it read. All the boards of one period share a revision.

// maxRevisedPeriods bounds a list that every commit of its partition stores.
const maxRevisedPeriods = 256

// revisions counts the changes of final boards. Its JSON form is stored.
type revisions struct {
	OfAll    int64            `json:"of_all,omitzero"`
	ByPeriod map[string]int64 `json:"by_period,omitempty"` // with "" for the boards of all time
}

func (r revisions) of(period string) int64 { return r.OfAll + r.ByPeriod[period] }

// raise adds one to the revision of each period. It makes a new map, since copies of a
// partition share the old one. Past maxRevisedPeriods it raises every board's revision instead.
// A reader may then check a board that has not changed, but never misses one that has.
func (r *revisions) raise(periods map[string]bool) {
	next := map[string]int64{}
	maps.Copy(next, r.ByPeriod)
	for period := range periods {
		next[period]++
	}
	r.ByPeriod = next
	if len(next) > maxRevisedPeriods {
		*r = revisions{OfAll: r.OfAll + 1 + r.highest()}
	}
}

func (r revisions) highest() (count int64) {
	for _, n := range r.ByPeriod {
		count = max(count, n)
	}
	return count
}

// Revision returns a final board's revision, which starts at 1, or zero for a board that is not final.
func (p *Partition) Revision(b Board) int64 {
	if !p.IsFinal(b) {
		return 0
	}
	return 1 + p.Upkeep.Seals.Revisions.of(b.Period)
}

// NoteChanges raises the revisions of the final boards whose entries have changed.
// It skips a task's board that is being built, which is new, and a board that is being dropped, which nobody can read.
func (p *Partition) NoteChanges(changes []BoardChange) {
	if !p.IsSealed() && !p.HasSealedPeriods() {
		return
	}
	periods := map[string]bool{}
	for _, change := range changes {
		b := change.Board
		isNew := b.Task != "" && p.Upkeep.Building.has(b)
		if b.View == Live && !b.IsSecret() && p.IsFinal(b) && p.Keeps(b) && !isNew {
			periods[b.Period] = true
		}
	}
	if len(periods) > 0 {
		p.Upkeep.Seals.Revisions.raise(periods)
	}
}

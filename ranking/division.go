package ranking

import (
	"slices"
	"sort"
)

// A user's first divisions apply to all their scores, so that they can be set after an
// import. Any later change is a move, which leaves alone the periods that had ended before it.
// Only the last move is stored with the user. The earlier ones are left to the log.

// MaxDivisions is how many divisions one user can be in.
const MaxDivisions = 4

// hasHadDivisions reports whether a change of the user's divisions is a move.
func (e Entrant) hasHadDivisions() bool { return len(e.Divisions) > 0 || e.MovedAt != 0 }

// hasEnded reports whether a period that the contest keeps was over by a time.
func (p *Partition) hasEnded(period string, by Instant) bool {
	return period != "" && isBefore(period, p.periodAt(kindOfPeriod(period), by).String())
}

// endedBeforeMove reports whether the user's present divisions do not apply to a period.
func (e Entrant) endedBeforeMove(p *Partition, period string) bool {
	return e.MovedAt != 0 && p.hasEnded(period, e.MovedAt)
}

// needsFormerDivisions reports whether a score counts in a period for which only the log has the user's divisions.
func (e Entrant) needsFormerDivisions(p *Partition, at Instant) bool {
	if e.MovedAt == 0 || at >= e.MovedAt || e.home().IsSecret() {
		return false
	}
	return slices.ContainsFunc(p.Periods, func(kind PeriodKind) bool {
		b := Board{Period: p.periodAt(kind, at).String()}
		return p.Keeps(b) && !p.inSealedPeriod(b) && p.hasEnded(b.Period, e.MovedAt)
	})
}

// A move is the time at which a user left some divisions.
type move struct {
	at   Instant
	left []string
}

// divisionsIn returns the divisions that the user was in when a period ended.
func (s *status) divisionsIn(p *Partition, period string) []string {
	next := sort.Search(len(s.moves), func(i int) bool { return p.hasEnded(period, s.moves[i].at) })
	if next == len(s.moves) {
		return s.Divisions
	}
	return s.moves[next].left
}

package partition

import (
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Users are spread evenly, so the entry at offset ÷ N of any partition is near the one that is
// sought. The median of those is off by about the square root of the offset, and the next
// step by the root of that error. So one step serves millions of entries, and two serve billions.

const (
	// maxSteps is more than a board needs unless writes keep moving it. Each step at least halves the
	// distance from one side, however unevenly the entries lie.
	maxSteps = 80
	// drift is how many extra entries are read on each side, in case writes move the offset between two
	// rounds.
	drift = 8
)

func (g *Gatherer) atOffset(offset int64, limit int) (ranking.Run, error) {
	var pivot ranking.Key // zero stands for the top
	var next int64        // the position after it
	for _, boost := range boosts {
		if !g.isNear(next, offset) {
			var found bool
			var err error
			if pivot, next, found, err = g.approach(offset); !found {
				return g.ties.Run(nil, 0, 0, g.total()), err
			}
		}
		l := ranking.Lookup{Limit: g.share(offset+int64(limit), boost)}
		if pivot != (ranking.Key{}) {
			margin := int64(drift * boost)
			l = ranking.Lookup{
				After: pivot,
				Above: g.share(max(next-offset, 0)+margin, boost),
				Limit: g.share(max(offset-next, 0)+int64(limit)+margin, boost),
			}
		}
		if err := g.askAll(l); err != nil {
			return ranking.Run{}, err
		}
		m := g.merge()
		if run, ok := m.run(offset, limit); ok {
			return run, nil
		}
		if pivot != (ranking.Key{}) {
			next = m.positionAfter(pivot)
		}
	}
	return ranking.Run{}, ranking.ErrChanging
}

func (g *Gatherer) isNear(position, offset int64) bool {
	return max(position-offset, offset-position) <= g.Surplus
}

// A bracket is the positions of one partition among which an offset must fall.
type bracket struct{ from, to int64 }

func (s bracket) size() int64 { return max(s.to-s.from, 0) }

// approach finds a key near an offset, and the position after it. It reports false if the board ends before the offset.
func (g *Gatherer) approach(offset int64) (pivot ranking.Key, next int64, found bool, err error) {
	brackets := make([]bracket, g.Partitions.Count())
	guess := func(int) int64 { return offset / int64(len(brackets)) } // The totals are not yet known.
	for step := range maxSteps {
		err := g.ask(func(p int) []ranking.Lookup { return []ranking.Lookup{{Offset: guess(p), Limit: 1}} })
		if err != nil || offset >= g.total() {
			return pivot, 0, false, err
		}
		// The brackets start as whole partitions. They start over if writes have moved the entries out of
		// them.
		if pivot, found = g.median(brackets); step == 0 || !found {
			for p, a := range g.answers {
				brackets[p] = bracket{to: a.Total}
			}
			pivot, found = g.median(brackets)
		}
		if found {
			if next, err = g.narrow(brackets, pivot, offset); err != nil || g.isNear(next, offset) {
				return pivot, next, err == nil, err
			}
		}
		guess = interpolate(brackets, offset)
	}
	return pivot, 0, false, ranking.ErrChanging
}

// median returns the weighted median of the entries just read. Each weighs as much as the size of its
// partition's bracket.
func (g *Gatherer) median(brackets []bracket) (ranking.Key, bool) {
	type candidate struct {
		ranking.Key
		weight int64
	}
	var candidates []candidate
	var weight int64
	for p, a := range g.answers {
		if entries := a.Runs[0].Entries; len(entries) > 0 && brackets[p].size() > 0 {
			candidates = append(candidates, candidate{entries[0].Key, brackets[p].size()})
			weight += brackets[p].size()
		}
	}
	slices.SortFunc(candidates, func(x, y candidate) int { return x.Compare(y.Key) })
	for _, c := range candidates {
		weight -= 2 * c.weight
		if weight <= 0 {
			return c.Key, true
		}
	}
	return ranking.Key{}, false
}

// narrow ranks the pivot, and moves one end of every bracket to it.
func (g *Gatherer) narrow(brackets []bracket, pivot ranking.Key, offset int64) (next int64, err error) {
	if err := g.askAll(ranking.Lookup{After: pivot}); err != nil {
		return 0, err
	}
	for _, a := range g.answers {
		next += a.Runs[0].Offset
	}
	for p, a := range g.answers {
		if next <= offset {
			brackets[p].from = a.Runs[0].Offset
		} else {
			brackets[p].to = a.Runs[0].Offset
		}
	}
	return next, nil
}

// interpolate returns each partition's next guess. If the offset lies a third of the way into the sum of
// the brackets, each guess lies a third of the way into its own.
func interpolate(brackets []bracket, offset int64) func(partition int) int64 {
	var from, size int64
	for _, s := range brackets {
		from, size = from+s.from, size+s.size()
	}
	fraction := min(max(float64(offset-from)/float64(max(size, 1)), 0), 1)
	return func(p int) int64 { return brackets[p].from + int64(fraction*float64(brackets[p].size())) }
}

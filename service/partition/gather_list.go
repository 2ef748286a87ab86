package partition

import (
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// boosts multiply what each partition is asked for, one after another, while the answers fall short. Only
// a very uneven board needs more than the first, such as one with a large tie, whose entries are ordered
// by partition.
var boosts = []int{1, 4, 16, 64, 256}

// list answers a lookup of consecutive entries.
func (g *Gatherer) list(l ranking.Lookup) (ranking.Run, error) {
	switch {
	case l.UserID != "":
		return g.aroundUser(l)
	case l.After != ranking.Key{}:
		return g.aroundKey(l, noPartition)
	}
	return g.atOffset(max(l.Offset-int64(l.Above), 0), l.Limit+int(min(l.Offset, int64(l.Above))))
}

const noPartition = -1

func (g *Gatherer) aroundUser(l ranking.Lookup) (ranking.Run, error) {
	// The user's own partition is asked only once, since the user might move between two reads. So it is
	// asked for every neighbour that could be needed.
	home := g.Partitions.OfUser(l.UserID)
	wider := l
	wider.Above++
	wider.Limit++
	if err := g.askOnly(home, wider); err != nil {
		return ranking.Run{}, err
	}
	own := g.answers[home].Runs[0].Entries
	at := slices.IndexFunc(own, func(e ranking.Ranked) bool { return e.UserID == l.UserID })
	if at < 0 {
		return ranking.Run{}, nil
	}
	others := ranking.Lookup{After: own[at].Key, Above: l.Above + 1, Limit: l.Limit - 1, CountsUnranked: l.CountsUnranked}
	return g.aroundKey(others, home)
}

// aroundKey returns the entries on both sides of l.After. It does not ask the partition named by answered,
// whose last answer already covers them.
func (g *Gatherer) aroundKey(l ranking.Lookup, answered int) (ranking.Run, error) {
	for _, boost := range boosts {
		share := ranking.Lookup{After: l.After, CountsUnranked: l.CountsUnranked}
		share.Above = g.share(int64(l.Above), boost)
		share.Limit = g.share(int64(l.Limit), boost)
		if err := g.askOthers(answered, share); err != nil {
			return ranking.Run{}, err
		}
		m := g.merge()
		anchor := m.positionAfter(l.After)
		first := max(anchor-int64(l.Above), 0)
		if run, ok := m.run(first, int(anchor-first)+l.Limit); ok {
			run.Unranked = g.unranked()
			return run, nil
		}
	}
	return ranking.Run{}, ranking.ErrChanging
}

// A merged is the stretch of the whole board that the partitions' runs cover with no entry missing.
type merged struct {
	*Gatherer
	entries  []ranking.Entry
	position int64 // of the first of them
}

// merge combines the latest answers. Their runs must all span the same key, or all begin at the top.
func (g *Gatherer) merge() merged {
	m := merged{Gatherer: g}
	var from, through *ranking.Key // nil where no partition has more
	for _, a := range g.answers {
		run := a.Runs[0]
		if len(run.Entries) == 0 {
			continue
		}
		if first := &run.Entries[0].Key; run.Offset > 0 && (from == nil || first.Compare(*from) > 0) {
			from = first
		}
		if last := &run.Entries[len(run.Entries)-1].Key; run.More && (through == nil || last.Compare(*through) < 0) {
			through = last
		}
	}
	for _, a := range g.answers {
		m.position += a.Runs[0].Offset
		for _, e := range a.Runs[0].Entries {
			if from != nil && e.Compare(*from) < 0 {
				m.position++
			} else if through == nil || e.Compare(*through) <= 0 {
				m.entries = append(m.entries, e.Entry)
			}
		}
	}
	slices.SortFunc(m.entries, func(x, y ranking.Entry) int { return x.Compare(y.Key) })
	return m
}

// positionAfter returns the position of the first entry after k, which must be the key that the runs span.
func (m merged) positionAfter(k ranking.Key) int64 {
	i, _ := slices.BinarySearchFunc(m.entries, k.Next(), ranking.Entry.Compare)
	return m.position + int64(i)
}

// run returns the entries from a position on, and reports false if some of them are not here.
func (m merged) run(position int64, limit int) (ranking.Run, bool) {
	total := m.total()
	end := min(position+int64(limit), total)
	if position >= end {
		return m.ties.Run(nil, 0, 0, total), true
	}
	if position < m.position || end > m.position+int64(len(m.entries)) {
		return ranking.Run{}, false
	}
	entries := m.entries[position-m.position : end-m.position]
	return m.ties.Run(entries, position, m.countAboveTie(entries[0].Key), total), true
}

// countAboveTie counts the entries that rank above k's tie, from the answers at hand. If the tie begins
// above a partition's run, the first entry of that run is in the tie, so its rank gives the count.
func (m merged) countAboveTie(k ranking.Key) (count int64) {
	for _, a := range m.answers {
		run := a.Runs[0]
		i, _ := slices.BinarySearchFunc(run.Entries, m.ties.First(k), ranking.Ranked.Compare)
		if i == 0 && len(run.Entries) > 0 {
			count += run.Entries[0].Rank - 1
		} else {
			count += run.Offset + int64(i)
		}
	}
	return count
}

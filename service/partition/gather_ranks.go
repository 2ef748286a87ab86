package partition

import (
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxRecounts is how many times the ranks of a list of users are counted, if their entries keep changing
// meanwhile.
const maxRecounts = 3

// ranks answers lookups that are each of one user's entry.
func (g *Gatherer) ranks(lookups []ranking.Lookup) ([]ranking.Run, error) {
	if len(lookups) == 1 {
		run, err := g.rank(lookups[0])
		return []ranking.Run{run}, err
	}
	own := make([][]ranking.Lookup, g.Partitions.Count())
	for _, l := range lookups {
		p := g.Partitions.OfUser(l.UserID)
		own[p] = append(own[p], l)
	}
	if err := g.ask(func(p int) []ranking.Lookup { return own[p] }); err != nil {
		return nil, err
	}
	var entries, current []ranking.Entry
	current = g.entriesFound(own)
	for try := 0; try == 0 || try < maxRecounts && !slices.Equal(entries, current); try++ {
		entries = current
		counts := []ranking.Lookup{{}} // Even with no entry to count for, every partition must give its total.
		for _, e := range entries {
			counts = append(counts, CountAbove(g.ties, e.Key))
		}
		// The users are read again with the counts, which shows whether both are of one moment.
		if err := g.ask(func(p int) []ranking.Lookup { return slices.Concat(own[p], counts) }); err != nil {
			return nil, err
		}
		current = g.entriesFound(own)
	}

	// If users moved even during the last try, the total and the counts are corrected to show them where
	// they were before it.
	g.answers[0].Total += int64(len(entries) - len(current))
	byUser := make(map[string]ranking.Run, len(entries))
	for i, e := range entries {
		above := g.countAbove(entries, e.Key) - g.countAbove(current, e.Key)
		for p, a := range g.answers {
			above += a.Runs[len(own[p])+1+i].Offset
		}
		byUser[e.UserID] = ranking.Run{Entries: []ranking.Ranked{{Entry: e, Rank: above + 1}}}
	}
	runs := make([]ranking.Run, len(lookups))
	for i, l := range lookups {
		runs[i] = byUser[l.UserID]
	}
	return runs, nil
}

// entriesFound returns the entries that the latest answers hold for the lookups in own.
func (g *Gatherer) entriesFound(own [][]ranking.Lookup) (entries []ranking.Entry) {
	for p := range own {
		for _, run := range g.answers[p].Runs[:len(own[p])] {
			for _, e := range run.Entries {
				entries = append(entries, e.Entry)
			}
		}
	}
	return entries
}

func (g *Gatherer) countAbove(entries []ranking.Entry, k ranking.Key) (count int64) {
	for _, e := range entries {
		if e.Compare(g.ties.First(k)) < 0 {
			count++
		}
	}
	return count
}

// rank asks each partition only once: the user's own for their entry, and then the others for a count.
func (g *Gatherer) rank(l ranking.Lookup) (ranking.Run, error) {
	home := g.Partitions.OfUser(l.UserID)
	if err := g.askOnly(home, l); err != nil {
		return ranking.Run{}, err
	}
	found := g.answers[home].Runs[0].Entries
	if len(found) == 0 {
		return ranking.Run{}, g.askOthers(home, ranking.Lookup{})
	}
	entry := found[0]
	count := CountAbove(g.ties, entry.Key)
	count.CountsUnranked = l.CountsUnranked
	if err := g.askOthers(home, count); err != nil {
		return ranking.Run{}, err
	}
	for p, a := range g.answers {
		if p != home {
			entry.Rank += a.Runs[0].Offset
		}
	}
	return ranking.Run{Entries: []ranking.Ranked{entry}, Unranked: g.unranked()}, nil
}

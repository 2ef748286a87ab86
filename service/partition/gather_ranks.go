package partition

import (
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxRecounts is how often a list of users is counted if some of them keep scoring meanwhile.
const maxRecounts = 3

// ranks answers lookups that are each of one user's entry.
func (b *Board) ranks(lookups []ranking.Lookup) ([]ranking.Run, error) {
	if len(lookups) == 1 {
		run, err := b.rank(lookups[0])
		return []ranking.Run{run}, err
	}
	own := make([][]ranking.Lookup, b.Partitions.Count())
	for _, l := range lookups {
		p := b.Partitions.OfUser(l.UserID)
		own[p] = append(own[p], l)
	}
	if err := b.ask(func(p int) []ranking.Lookup { return own[p] }); err != nil {
		return nil, err
	}
	var entries, current []ranking.Entry
	current = b.entriesFound(own)
	for try := 0; try == 0 || try < maxRecounts && !slices.Equal(entries, current); try++ {
		entries = current
		counts := []ranking.Lookup{{}} // Even with no entry to count for, every partition must give its total.
		for _, e := range entries {
			counts = append(counts, CountAbove(b.ties, e.Key))
		}
		// The users are read again with the counts, which shows whether both are of one moment.
		if err := b.ask(func(p int) []ranking.Lookup { return slices.Concat(own[p], counts) }); err != nil {
			return nil, err
		}
		current = b.entriesFound(own)
	}

	// Users who have moved even in the last try are put back where they were counted.
	b.answers[0].Total += int64(len(entries) - len(current))
	byUser := make(map[string]ranking.Run, len(entries))
	for i, e := range entries {
		above := b.countAbove(entries, e.Key) - b.countAbove(current, e.Key)
		for p, a := range b.answers {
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

// entriesFound reads the runs that answer each partition's own users.
func (b *Board) entriesFound(own [][]ranking.Lookup) (entries []ranking.Entry) {
	for p := range own {
		for _, run := range b.answers[p].Runs[:len(own[p])] {
			for _, e := range run.Entries {
				entries = append(entries, e.Entry)
			}
		}
	}
	return entries
}

func (b *Board) countAbove(entries []ranking.Entry, k ranking.Key) (count int64) {
	for _, e := range entries {
		if e.Compare(b.ties.First(k)) < 0 {
			count++
		}
	}
	return count
}

// rank asks each partition only once: the user's own for their entry, and then the others for a count.
func (b *Board) rank(l ranking.Lookup) (ranking.Run, error) {
	home := b.Partitions.OfUser(l.UserID)
	if err := b.askOnly(home, l); err != nil {
		return ranking.Run{}, err
	}
	found := b.answers[home].Runs[0].Entries
	if len(found) == 0 {
		return ranking.Run{}, b.askOthers(home, ranking.Lookup{})
	}
	entry := found[0]
	if err := b.askOthers(home, CountAbove(b.ties, entry.Key)); err != nil {
		return ranking.Run{}, err
	}
	for p, a := range b.answers {
		if p != home {
			entry.Rank += a.Runs[0].Offset
		}
	}
	return ranking.Run{Entries: []ranking.Ranked{entry}}, nil
}

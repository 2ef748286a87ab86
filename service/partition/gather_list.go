package partition

import (
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// boosts widen what each partition is asked for, if the last try fell short. That takes a
// very uneven board, such as a large tie, which lists one partition after another.
var boosts = []int{1, 4, 16, 64, 256}

// list answers a lookup of consecutive entries.
func (b *Board) list(l ranking.Lookup) (ranking.Run, error) {
	switch {
	case l.UserID != "":
		return b.aroundUser(l)
	case l.After != ranking.Key{}:
		return b.aroundKey(l, noPartition)
	}
	return b.atOffset(max(l.Offset-int64(l.Above), 0), l.Limit+int(min(l.Offset, int64(l.Above))))
}

const noPartition = -1

func (b *Board) aroundUser(l ranking.Lookup) (ranking.Run, error) {
	// The user's own partition gives all that could be needed of it, since it cannot be asked again.
	home := b.Partitions.OfUser(l.UserID)
	if err := b.askOnly(home, ranking.Lookup{UserID: l.UserID, Above: l.Above + 1, Limit: l.Limit + 1}); err != nil {
		return ranking.Run{}, err
	}
	own := b.answers[home].Runs[0].Entries
	at := slices.IndexFunc(own, func(e ranking.Ranked) bool { return e.UserID == l.UserID })
	if at < 0 {
		return ranking.Run{}, nil
	}
	return b.aroundKey(ranking.Lookup{After: own[at].Key, Above: l.Above + 1, Limit: l.Limit - 1}, home)
}

// aroundKey does not ask the partition that has answered already.
func (b *Board) aroundKey(l ranking.Lookup, answered int) (ranking.Run, error) {
	for _, boost := range boosts {
		err := b.askOthers(answered, ranking.Lookup{After: l.After, Above: b.share(int64(l.Above), boost), Limit: b.share(int64(l.Limit), boost)})
		if err != nil {
			return ranking.Run{}, err
		}
		m := b.merge()
		anchor := m.positionAfter(l.After)
		first := max(anchor-int64(l.Above), 0)
		if run, ok := m.run(first, int(anchor-first)+l.Limit); ok {
			return run, nil
		}
	}
	return ranking.Run{}, ranking.ErrChanging
}

// A merged is the part of a board of which the partitions' runs leave out no entry.
type merged struct {
	*Board
	entries  []ranking.Entry
	position int64 // of the first of them
}

// merge takes runs that all reach across one key, or that all begin at the top.
func (b *Board) merge() merged {
	m := merged{Board: b}
	var from, through *ranking.Key // nil where no partition has more
	for _, a := range b.answers {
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
	for _, a := range b.answers {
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

// positionAfter takes the key that the runs reach across.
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

// countAboveTie needs no further round. Where a tie begins above a partition's run, the
// first entry of that run is in the tie, and its rank has the count.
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

package partition

import (
	"math"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Gathering answers lookups on a board that lies in several partitions, with exact ranks.
//
// A rank is a sum: in each partition, count the entries before a key. A list is a merge of
// what each partition has on either side of a key.
//
// A round sends lookups to some partitions and waits for their answers. No snapshot is held from
// one round to the next, since 256 partitions would take as many connections. So earlier rounds only
// find the key to ask about, and a reply is made of one answer from each partition.

// A BoardPart is one partition's answer to a round of lookups, read at one moment.
type BoardPart struct {
	Total int64
	Runs  []ranking.Run // one for each lookup
}

// A Gatherer answers the lookups of one reader on one board. It does no I/O except through Ask.
type Gatherer struct {
	Partitions ranking.Partitions
	// Ask runs one round: it sends lookups[p] to partition p, and skips the partitions that have none. It
	// returns the latest answer of every partition, whichever round that came from.
	Ask func(lookups [][]ranking.Lookup) (ranking.Ties, []BoardPart, error)
	// Surplus is how many unwanted entries may be read on the way to an offset. A larger surplus saves
	// rounds, since the search for the offset can stop further from it.
	Surplus int64

	ties    ranking.Ties
	answers []BoardPart
}

// Runs is [ranking.Partition.Runs] for the lookups of one selection. It also returns the board's total.
// It counts the unranked entries only for a selection of one user, with or without their neighbours.
func (g *Gatherer) Runs(lookups []ranking.Lookup) (runs []ranking.Run, total int64, err error) {
	switch {
	case !g.Partitions.Several():
		if err = g.askAll(lookups...); err == nil {
			runs = g.answers[0].Runs
		}
	case !slices.ContainsFunc(lookups, needsList):
		runs, err = g.ranks(lookups)
	default:
		runs = make([]ranking.Run, len(lookups))
		for i := 0; i < len(lookups) && err == nil; i++ {
			runs[i], err = g.list(lookups[i])
		}
	}
	return runs, g.total(), err
}

func needsList(l ranking.Lookup) bool { return l.UserID == "" || l.Above > 0 || l.Limit != 1 }

func (g *Gatherer) total() (total int64) {
	for _, a := range g.answers {
		total += a.Total
	}
	return total
}

// unranked adds up the counts of unranked entries. Each came with the answer that gives its partition's total.
func (g *Gatherer) unranked() (count int64) {
	for _, a := range g.answers {
		count += a.Runs[0].Unranked
	}
	return count
}

func (g *Gatherer) ask(lookupsOf func(partition int) []ranking.Lookup) (err error) {
	lookups := make([][]ranking.Lookup, g.Partitions.Count())
	for p := range lookups {
		lookups[p] = lookupsOf(p)
	}
	g.ties, g.answers, err = g.Ask(lookups)
	return err
}

func (g *Gatherer) askAll(lookups ...ranking.Lookup) error {
	return g.ask(func(int) []ranking.Lookup { return lookups })
}

func (g *Gatherer) askOnly(partition int, l ranking.Lookup) error {
	return g.askIf(func(p int) bool { return p == partition }, l)
}

func (g *Gatherer) askOthers(partition int, l ranking.Lookup) error {
	return g.askIf(func(p int) bool { return p != partition }, l)
}

func (g *Gatherer) askIf(isAsked func(partition int) bool, l ranking.Lookup) error {
	return g.ask(func(p int) []ranking.Lookup {
		if !isAsked(p) {
			return nil
		}
		return []ranking.Lookup{l}
	})
}

// CountAbove is the lookup that counts the entries which rank above one with this key.
func CountAbove(ties ranking.Ties, k ranking.Key) ranking.Lookup {
	k = ties.First(k)
	// A zero Key would mean that there is no cursor. No entry has seq 0 or -1, so the count is the same.
	if k.Seq--; k.Seq == 0 {
		k.Seq--
	}
	return ranking.Lookup{After: k}
}

// share returns how many entries to ask each partition for, so that the answers almost surely hold that
// many consecutive entries of the whole board. It is the mean plus four standard deviations, times boost,
// and never more than entries.
func (g *Gatherer) share(entries int64, boost int) int {
	mean := float64(entries) / float64(g.Partitions.Count())
	return int(max(1, min(entries, int64(boost)*int64(mean+4*math.Sqrt(mean)+4))))
}

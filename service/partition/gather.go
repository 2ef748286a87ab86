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
// No snapshot is held from one round of questions to the next, since 256 partitions would
// take as many connections. So earlier rounds only find the key to ask about, and a reply
// is made of one answer from each partition. Gathering does no I/O of its own.

// An Answer is what one partition says at one moment.
type Answer struct {
	Total int64
	Runs  []ranking.Run // one for each lookup
}

// A Board is read through Ask. It serves one reader.
type Board struct {
	Partitions ranking.Partitions
	// Ask is one round: it puts lookups[p] to partition p, and passes over those that have none.
	// It returns the latest answer of every partition, whichever round that came from.
	Ask func(lookups [][]ranking.Lookup) (ranking.Ties, []Answer, error)
	// Surplus is how many entries may be listed in vain to spare the rounds that would find an offset more closely.
	Surplus int64

	ties    ranking.Ties
	answers []Answer
}

// Runs is [ranking.Ties.Runs] for the lookups of one selection. It also returns the board's total.
func (b *Board) Runs(lookups []ranking.Lookup) (runs []ranking.Run, total int64, err error) {
	switch {
	case !b.Partitions.Several():
		if err = b.askAll(lookups...); err == nil {
			runs = b.answers[0].Runs
		}
	case !slices.ContainsFunc(lookups, needsList):
		runs, err = b.ranks(lookups)
	default:
		runs = make([]ranking.Run, len(lookups))
		for i := 0; i < len(lookups) && err == nil; i++ {
			runs[i], err = b.list(lookups[i])
		}
	}
	return runs, b.total(), err
}

func needsList(l ranking.Lookup) bool { return l.UserID == "" || l.Above > 0 || l.Limit != 1 }

func (b *Board) total() (total int64) {
	for _, a := range b.answers {
		total += a.Total
	}
	return total
}

func (b *Board) ask(lookupsOf func(partition int) []ranking.Lookup) (err error) {
	lookups := make([][]ranking.Lookup, b.Partitions.Count())
	for p := range lookups {
		lookups[p] = lookupsOf(p)
	}
	b.ties, b.answers, err = b.Ask(lookups)
	return err
}

func (b *Board) askAll(lookups ...ranking.Lookup) error {
	return b.ask(func(int) []ranking.Lookup { return lookups })
}

func (b *Board) askOnly(partition int, l ranking.Lookup) error {
	return b.askIf(func(p int) bool { return p == partition }, l)
}

func (b *Board) askOthers(partition int, l ranking.Lookup) error {
	return b.askIf(func(p int) bool { return p != partition }, l)
}

func (b *Board) askIf(isAsked func(partition int) bool, l ranking.Lookup) error {
	return b.ask(func(p int) []ranking.Lookup {
		if !isAsked(p) {
			return nil
		}
		return []ranking.Lookup{l}
	})
}

// CountAbove is the lookup that counts the entries which rank above one with this key.
func CountAbove(ties ranking.Ties, k ranking.Key) ranking.Lookup {
	k = ties.First(k)
	if k.Seq--; k.Seq == 0 { // The zero Key would mean none, and no entry has either seq.
		k.Seq--
	}
	return ranking.Lookup{After: k}
}

// share is how many entries to ask each partition for, so that together they almost surely have
// so many consecutive ones: the mean and four deviations. A boost multiplies that, up to all of them.
func (b *Board) share(entries int64, boost int) int {
	mean := float64(entries) / float64(b.Partitions.Count())
	return int(max(1, min(entries, int64(boost)*int64(mean+4*math.Sqrt(mean)+4))))
}

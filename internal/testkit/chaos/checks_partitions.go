package chaos

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
)

// These two rules are taken from the manual, and not from the service's code.

const seqsOfPartition = 1_000_000_000_000

func (c *Contest) partitionOf(user string) int {
	sum := sha256.Sum256([]byte(user))
	return int(binary.BigEndian.Uint64(sum[:]) % uint64(c.Partitions))
}

// partition returns the history of one, numbered from 1 like any other. It has all the reads.
func (c *Contest) partition(p int) *Contest {
	own, base := &Contest{Reads: c.Reads, Seals: c.Seals}, int64(p)*seqsOfPartition
	for _, w := range c.Writes {
		if w.Seq -= base; c.partitionOf(w.User) == p {
			own.Writes = append(own.Writes, w)
		}
	}
	for _, e := range c.Log {
		if e.Seq -= base; 0 < e.Seq && e.Seq < seqsOfPartition {
			own.Log = append(own.Log, e)
		}
	}
	return own
}

// A sum is a board's total, and the count of its entries above those that a read shows.
type sum struct{ total, above int }

// checkPartitions wants each log to be sound by itself. For each read there must be one moment
// of each partition, within the read's window there, such that together they give its answer.
func (c *Contest) checkPartitions() error {
	sums := slices.Repeat([][]sum{{{}}}, len(c.Reads)) // that the partitions so far could add up to
	for p := range c.Partitions {
		own := c.partition(p)
		if err := own.checkLog(); err != nil {
			return fmt.Errorf("partition %d: %w", p, err)
		}
		shares := own.possibleShares(func(user string) bool { return c.partitionOf(user) == p })
		for i, before := range sums {
			sums[i] = nil
			for _, a := range before {
				for _, b := range shares[i] {
					sums[i] = addOnce(sums[i], sum{a.total + b.total, a.above + b.above})
				}
			}
		}
	}
	for i, r := range c.Reads {
		if !r.hasItsShape() || !slices.Contains(sums[i], sum{r.Total, r.Entries[0].Rank - 1}) {
			return fmt.Errorf("this read shows the board at no moments of its partitions: %+v", r)
		}
	}
	return c.checkLinearizable()
}

func addOnce(sums []sum, s sum) []sum {
	if slices.Contains(sums, s) {
		return sums
	}
	return append(sums, s)
}

// possibleShares replays a partition's log, and returns for each read what the partition adds to
// its sum at those moments at which it has just the entries that the read shows of it.
func (c *Contest) possibleShares(owns func(user string) bool) [][]sum {
	shares := make([][]sum, len(c.Reads))
	var state boards
	var open []window
	coming := c.windows()
	for seq := 0; seq <= len(c.Log); seq++ {
		if seq > 0 {
			state.apply(c.Log[seq-1])
		}
		for ; len(coming) > 0 && coming[0].from == seq; coming = coming[1:] {
			open = append(open, coming[0])
		}
		open = slices.DeleteFunc(open, func(w window) bool { return w.to < seq })
		for _, w := range open {
			if share, ok := w.shareOf(state, owns); ok {
				shares[w.index] = addOnce(shares[w.index], share)
			}
		}
	}
	return shares
}

func (r *Read) shareOf(state boards, owns func(user string) bool) (share sum, ok bool) {
	board, isFinal := state.overall, r.OfDay && state.isSealed
	if isFinal {
		board = state.sealed
	}
	if len(r.Entries) == 0 || r.Final != isFinal {
		return sum{}, false
	}
	highest, lowest := r.Entries[0].Score, r.Entries[len(r.Entries)-1].Score
	shown := slices.DeleteFunc(slices.Clone(r.Entries), func(e Entry) bool { return !owns(e.User) })
	within := slices.DeleteFunc(slices.Clone(board), func(e Entry) bool { return e.Score > highest || e.Score < lowest })
	share = sum{len(board), count(board, func(e Entry) bool { return e.Score > highest })}
	return share, slices.EqualFunc(shown, within, func(a, b Entry) bool { return a.User == b.User && a.Score == b.Score })
}

// hasItsShape reports whether the entries are in order, and have the ranks that the read asked for.
func (r *Read) hasItsShape() bool {
	first, last := 1, topSize
	if at := slices.IndexFunc(r.Entries, func(e Entry) bool { return e.User == r.User }); at >= 0 && r.Alone {
		first, last = r.Entries[at].Rank, r.Entries[at].Rank
	} else if at >= 0 {
		first, last = max(1, r.Entries[at].Rank-1), r.Entries[at].Rank+1
	} else if r.User != "" {
		return false
	}
	for i, e := range r.Entries {
		if e.Rank != first+i || i > 0 && e.Score >= r.Entries[i-1].Score {
			return false
		}
	}
	return len(r.Entries) > 0 && len(r.Entries) == min(last, r.Total)-first+1
}

package read

import (
	"context"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A partialRank is an entry's rank in its own partition.
type partialRank struct {
	*ranking.Entry
	rank *int64
	// isPrevious marks a rank from before the write.
	isPrevious bool
}

// moves are the keys that a write's users had in one partition's board, and those that they have now.
type moves struct{ before, after []ranking.Key }

// movesOf returns the moves of each partition, in order. A retry has moved nobody.
func movesOf(n ranking.Partitions, board ranking.Board, results []ranking.Result) []moves {
	all, seen := make([]moves, n.Count()), map[string]bool{}
	for _, r := range results {
		if r.Board != board || r.Duplicate || seen[r.UserID] {
			continue
		}
		seen[r.UserID] = true
		own := &all[n.OfUser(r.UserID)]
		if r.Previous != nil {
			own.before = append(own.before, r.Previous.Key)
		}
		if r.Entry != nil {
			own.after = append(own.after, r.Entry.Key)
		}
	}
	for _, own := range all {
		slices.SortFunc(own.before, ranking.Key.Compare)
		slices.SortFunc(own.after, ranking.Key.Compare)
	}
	return all
}

// gainedAbove returns how many more entries are above a key than were before the write.
func (m moves) gainedAbove(k ranking.Key) int64 {
	before, _ := slices.BinarySearchFunc(m.before, k, ranking.Key.Compare)
	after, _ := slices.BinarySearchFunc(m.after, k, ranking.Key.Compare)
	return int64(after - before)
}

// CompleteRanks turns the ranks that a write's results have in their own partitions into those on
// the whole board. Where that fails it leaves no rank, because the write has counted all the same.
func (r *Reader) CompleteRanks(ctx context.Context, part *ranking.Partition, results []ranking.Result) {
	var cost store.Trace
	// The time counts towards the write. The cache status is dropped, since this is no read of a board.
	defer func() {
		store.AddTrace(ctx, store.Trace{Redis: cost.Redis, Database: cost.Database})
	}()
	byBoard := map[ranking.Board][]partialRank{}
	for i := range results {
		result := &results[i]
		if _, isInOne := result.Board.League.PartitionAmong(part.Partitions); result.Rank == 0 || isInOne {
			continue
		}
		byBoard[result.Board] = append(byBoard[result.Board], partialRank{result.Entry, &result.Rank, false})
		if previous := result.Previous; previous != nil {
			byBoard[result.Board] = append(byBoard[result.Board], partialRank{&previous.Entry, &previous.Rank, true})
		}
	}
	for board, list := range byBoard {
		counts := make([][]ranking.Lookup, part.Partitions.Count())
		counted := make([][]partialRank, part.Partitions.Count())
		for _, own := range list {
			for p := range counts {
				if p != part.Partitions.OfUser(own.UserID) {
					counts[p] = append(counts[p], partition.CountAbove(part.Ties, own.Key))
					counted[p] = append(counted[p], own)
				}
			}
		}
		filter := ranking.Filter{Period: board.Period, Task: board.Task, Live: board.View == ranking.Live}
		if board.League != "" {
			filter.League = board.LeagueID()
		}
		q := Query{ContestID: part.ID, Filter: filter, Trusted: true, partitions: part.Partitions}
		_, answers, err := r.newRounds(q).ask(store.WithTrace(ctx, &cost), counts)
		// The other partitions were counted after they had committed their own shares of the write.
		moved := movesOf(part.Partitions, board, results)
		for p, a := range answers {
			for i, run := range a.Runs {
				own := counted[p][i]
				*own.rank += run.Offset
				if own.isPrevious {
					*own.rank -= min(moved[p].gainedAbove(part.Ties.First(own.Key)), run.Offset)
				}
			}
		}
		for i := 0; err != nil && i < len(list); i++ {
			*list[i].rank = 0
		}
	}
}

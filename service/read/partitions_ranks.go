package read

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A partialRank is an entry's rank in its own partition.
type partialRank struct {
	*ranking.Entry
	rank *int64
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
		byBoard[result.Board] = append(byBoard[result.Board], partialRank{result.Entry, &result.Rank})
		if previous := result.Previous; previous != nil {
			byBoard[result.Board] = append(byBoard[result.Board], partialRank{&previous.Entry, &previous.Rank})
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
		for p, a := range answers {
			for i, run := range a.Runs {
				*counted[p][i].rank += run.Offset
			}
		}
		for i := 0; err != nil && i < len(list); i++ {
			*list[i].rank = 0
		}
	}
}

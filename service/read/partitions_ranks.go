package read

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// CompleteRanks turns the ranks that a write's results have in their own partitions into those on
// the whole board. Where that fails it leaves no rank, because the write has counted all the same.
func (r *Reader) CompleteRanks(ctx context.Context, part *ranking.Partition, results []ranking.Result) {
	var cost store.Trace
	// The time counts towards the write. The cache status is dropped, since this is no read of a board.
	defer func() {
		store.AddTrace(ctx, store.Trace{Redis: cost.Redis, Database: cost.Database})
	}()
	byBoard := map[ranking.Board][]*ranking.Result{}
	for i := range results {
		if result := &results[i]; result.Rank > 0 {
			byBoard[result.Board] = append(byBoard[result.Board], result)
		}
	}
	for board, list := range byBoard {
		counts := make([][]ranking.Lookup, part.Partitions.Count())
		counted := make([][]*ranking.Result, part.Partitions.Count())
		for _, result := range list {
			for p := range counts {
				if p != part.Partitions.OfUser(result.UserID) {
					counts[p] = append(counts[p], partition.CountAbove(part.Ties, result.Entry.Key))
					counted[p] = append(counted[p], result)
				}
			}
		}
		filter := ranking.Filter{Period: board.Period, Task: board.Task, Live: board.View == ranking.Live}
		q := Query{ContestID: part.ID, Filter: filter, Trusted: true, partitions: part.Partitions}
		_, answers, err := r.newRounds(q).ask(store.WithTrace(ctx, &cost), counts)
		for p, a := range answers {
			for i, run := range a.Runs {
				counted[p][i].Rank += run.Offset
			}
		}
		for i := 0; err != nil && i < len(list); i++ {
			list[i].Rank = 0
		}
	}
}

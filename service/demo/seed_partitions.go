package demo

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// seedPartitions gathers a chunk for each partition, and commits several side by side.
func (s *Seeder) seedPartitions(ctx context.Context, c *ranking.Partition, users int, progress func(users int)) error {
	const overlap = 3 // A contest's write queue has room for this many chunks.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(overlap)
	var reporting sync.Mutex
	submit := func(numbers []int) {
		group.Go(panics.Caught(func() error {
			if len(numbers) == 0 || ctx.Err() != nil {
				return context.Cause(ctx)
			}
			request := seedRequest(c, len(numbers), func(i int) int { return numbers[i] })
			receipt, err := s.writer.Submit(ctx, c.ID, request)
			if err != nil {
				return err
			}
			if receipt.Contest.Upkeep.Partitioning.Origin != c.Upkeep.Partitioning.Origin {
				return errReplaced(c.ID)
			}
			reporting.Lock()
			defer reporting.Unlock()
			progress(len(numbers))
			return nil
		}))
	}
	chunks := make([][]int, c.Partitions.Count())
	for n := 1; n <= users && ctx.Err() == nil; n++ {
		p := c.Partitions.OfUser(seedUser(n))
		chunks[p] = append(chunks[p], n)
		if len(chunks[p]) == seedEvents {
			submit(chunks[p])
			chunks[p] = nil
		}
	}
	for _, chunk := range chunks {
		submit(chunk)
	}
	interrupted := context.Cause(ctx)
	return cmp.Or(group.Wait(), interrupted)
}

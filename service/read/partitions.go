package read

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A contest with partitions is read in rounds, which package partition works out. In each round
// every partition is read as a contest of its own: through the layers of layers.go.

// changePauses are the waits before each retry of a read that found a change of settings only partly
// spread over the partitions.
var changePauses = []time.Duration{0, 25 * time.Millisecond, 100 * time.Millisecond}

// Routed calls fn with a query that knows its league and its contest's partitions; see [partition.Router.Route].
func (r *Reader) Routed(ctx context.Context, q Query, fn func(Query) error) error {
	read := func(q Query) (err error) {
		if q, err = r.withLeague(ctx, q); err != nil {
			return err
		}
		return fn(q)
	}
	return r.router.Route(ctx, q.ContestID, func(n ranking.Partitions) error {
		q.partitions = n
		if q.IsPast && n.Several() {
			// The contest may since have been made again with one partition.
			p, err := r.store.Partition(ctx, q.ContestID)
			if err != nil {
				return err
			}
			return cmp.Or(q.checkPartition(p), ranking.NotWithPartitions("as_of"))
		}
		err := read(q)
		for i := 0; n.Several() && errors.Is(err, ranking.ErrChanging) && i < len(changePauses); i++ {
			time.Sleep(changePauses[i])
			q.Fresh = true // A partition's cache may have missed the change.
			err = read(q)
		}
		return err
	})
}

// Partitions returns the count of partitions that [Reader.Routed] gave the query.
func (q Query) Partitions() ranking.Partitions { return q.partitions }

// OfPartition returns the same query for one of the contest's partitions.
func (q Query) OfPartition(partition int) Query {
	q.ContestID = ranking.PartitionID(q.ContestID, partition)
	return q
}

// A Consensus checks that the partitions which one reply is made of have the same settings
// and seals, and show the same period. Its zero value has seen none.
type Consensus struct {
	partitions []*ranking.Partition
	board      ranking.Board
}

// Add takes a partition that was read.
func (c *Consensus) Add(part *ranking.Partition, b ranking.Board) error {
	if len(c.partitions) > 0 && (part.Upkeep.Partitioning != c.partitions[0].Upkeep.Partitioning ||
		b.Period != c.board.Period) {
		return ranking.ErrChanging
	}
	c.partitions = append(c.partitions, part)
	c.board = b
	return nil
}

// Subject returns the contest and the board that the partitions make up.
func (c *Consensus) Subject() (*ranking.Partition, ranking.Board) {
	return ranking.Joined(c.partitions, c.board), c.board
}

type windowQuery struct {
	Query
	ranking.Window
}

// readSeveral reads a selection from all the partitions. Those who wait for the same page share it.
func (r *Reader) readSeveral(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	read := func(ctx context.Context) (*Page, error) { return r.gatherPage(ctx, q, selection) }
	if window, isWindow := selection.(ranking.Window); isWindow && (q.Source == "" || q.Source == FromCache) {
		return r.windows.Do(ctx, windowQuery{q, window}, read)
	}
	return read(ctx)
}

func (r *Reader) gatherPage(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	rs := r.newRounds(q)
	run, total, err := rs.run(ctx, selection)
	if err != nil {
		return nil, err
	}
	d, err := rs.detailsOf(run)
	if err != nil {
		return nil, err
	}
	readProfiles := r.profiles.ForPage
	if _, isRank := selection.(ranking.Around); isRank {
		readProfiles = func(ctx context.Context, p *ranking.Partition, userIDs []string) (profiles.ByUser, error) {
			return r.profiles.ForBoard(ctx, p, rs.board, userIDs)
		}
	} else if partialSelection(selection.Lookups()).isOfTop() && !q.wantsDetails() {
		readProfiles = r.profiles.ForTop
	}
	p, board := rs.Subject()
	byUser, err := readProfiles(ctx, p, UsersIn(&run))
	if err != nil {
		return nil, err
	}
	return newPage(p, board, q.periodName(board), total, run, byUser, d), nil
}

// onEachPartition calls fn with the board of every partition, side by side. It may call fn twice for one.
func (r *Reader) onEachPartition(
	ctx context.Context, q Query, fn func(partition int, st *repository.Standing) error,
) (agreed Consensus, err error) {
	n := q.partitions.Count()
	standings := make([]*repository.Standing, n)
	err = store.SideBySide(ctx, n, store.ReadWidth, func(ctx context.Context, p int) error {
		own := q.OfPartition(p)
		return r.store.ReadOptimistically(ctx, own.ContestID, r.onBoard(own, func(st *repository.Standing) error {
			standings[p] = st
			return fn(p, st)
		}))
	})
	for p := 0; p < n && err == nil; p++ {
		err = agreed.Add(standings[p].Subject())
	}
	return agreed, err
}

package read

import (
	"context"
	"sync"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// maxBatchRows bounds the rows that the lookups of one batch ask for.
	maxBatchRows = 2000
	// maxBatchCounts is large, since every rank in a contest takes one count in each partition.
	maxBatchCounts = 100
)

// A batch is the lookups that several readers of one board asked for, all read at one
// moment. Most of a read's cost is its round trips, which these readers share.
type batch struct {
	partition *ranking.Partition
	board     ranking.Board
	total     int64
	runs      []*ranking.Run // one for each lookup; nil where a cache does not reach
	details

	profiles struct { // read by the first reader who needs them
		once   sync.Once
		byUser profiles.ByUser
		err    error
		trace  store.Trace
	}

	pages sharedPages
}

// A batcher gathers readers into batches, from either Redis or the database.
type batcher struct {
	profiles   *profiles.Profiles
	maxLookups float64 // in one batch
	calls      store.BatchedCalls[Query, ranking.Lookup, *batch]
}

type readLookups func(context.Context, []ranking.Lookup) (*batch, error)

// read adds a selection's lookups to a batch that starts after this call, and
// makes a page of its part of that batch.
func (bs *batcher) read(ctx context.Context, q Query, selection ranking.Selection, fn readLookups) (*Page, error) {
	lookups, weight := selection.Lookups(), 0.0
	for _, lookup := range lookups {
		if lookup.IsCount() {
			weight += 1.0 / maxBatchCounts
			continue
		}
		weight += max(1/bs.maxLookups, float64(lookup.Above+lookup.Limit)/maxBatchRows)
	}
	if q.Tasks {
		weight = 1 // In a shared batch, one reader's cells could push another's over the limit.
	}
	b, indexes, err := bs.calls.Do(ctx, q, lookups, weight, fn)
	if err != nil {
		return nil, err
	}
	if _, isPart := selection.(partialSelection); isPart {
		runs, err := b.runsAt(indexes)
		return &Page{Contest: b.partition, Board: b.board, Total: b.total, answer: answer{runs, b.details}}, err
	}
	// The profiles are read after the shared call has ended, so that the next batch can start.
	readProfiles := bs.profiles.ForPage
	if _, isRank := selection.(ranking.Around); isRank { // A rank's profiles are seldom needed again soon.
		readProfiles = bs.profiles.Uncached
	} else if q.League != "" { // Nor are a league's, but the readers of many leagues can share one query.
		readProfiles = func(ctx context.Context, p *ranking.Partition, userIDs []string) (profiles.ByUser, error) {
			return bs.profiles.ForBoard(ctx, p, b.board, userIDs)
		}
	}
	b.loadProfiles(ctx, readProfiles)
	store.AddTrace(ctx, b.profiles.trace)
	if b.profiles.err != nil {
		return nil, b.profiles.err
	}
	period := q.periodName(b.board)
	return b.pages.get(selection, period, len(b.runs), func() (*Page, error) {
		return b.buildPage(period, selection, indexes)
	})
}

func (b *batch) loadProfiles(
	ctx context.Context, read func(context.Context, *ranking.Partition, []string) (profiles.ByUser, error),
) {
	p := &b.profiles
	p.once.Do(func() {
		p.err = panics.Catch(func() (err error) { // The others who wait must not take a panic for success.
			p.byUser, err = read(store.WithTrace(ctx, &p.trace), b.partition, UsersIn(b.runs...))
			return err
		})
	})
}

func (b *batch) runsAt(indexes []int) ([]ranking.Run, error) {
	runs := make([]ranking.Run, len(indexes))
	for i, index := range indexes {
		if b.runs[index] == nil {
			return nil, ranking.ErrBeyondPrefix
		}
		runs[i] = *b.runs[index]
	}
	return runs, nil
}

func (b *batch) buildPage(period string, selection ranking.Selection, indexes []int) (*Page, error) {
	runs, err := b.runsAt(indexes)
	if err != nil {
		return nil, err
	}
	run, err := selection.Pick(runs)
	if err != nil {
		return nil, err
	}
	contest := b.partition
	if contest.Partitions.Several() { // Only a league is read from one of several.
		contest = ranking.Joined([]*ranking.Partition{contest}, b.board)
	}
	return newPage(contest, b.board, period, b.total, run, b.profiles.byUser, b.details), nil
}

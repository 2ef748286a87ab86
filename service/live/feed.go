package live

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// MaxFeedWait is the longest that a reader may wait for an event.
	MaxFeedWait    = 30 * time.Second
	maxFeedWaiters = 10_000
	feedPoll       = 100 * time.Millisecond
	// feedWindow bounds how much of the log one query searches for a task or a kind.
	feedWindow = 50_000
)

// A FeedQuery asks for the events whose seq is above After. An empty UserID, Task or Kind matches any.
type FeedQuery struct {
	ContestID    string
	After        int64
	UserID, Task string
	Limit        int
	Wait         time.Duration // for an event, if there is none yet
	Kind         ranking.EventKind
	// Latest passes over all but the last Limit seqs. It is not for a filter, which would then find too few.
	Latest bool
	// AcceptsGaps reads what is left of a trimmed log, where a follower would be told that it has missed events.
	AcceptsGaps bool
	// Partition is the one whose log is read. A contest of several needs it, or a UserID.
	Partition *int
}

// A Feed reads contests' logs.
type Feed struct {
	store   *store.Store
	router  *partition.Router
	waiters atomic.Int64
}

// NewFeed returns an instance's Feed.
func NewFeed(s *store.Store, router *partition.Router) *Feed { return &Feed{store: s, router: router} }

// Events returns some of a log's events, and the partition that they are from, which is nil if there are
// none. A reader who continues after the last event misses nothing, because seq is handed out in commit
// order.
func (f *Feed) Events(ctx context.Context, q FeedQuery) (part *ranking.Partition, events []ranking.Event, err error) {
	err = f.router.Route(ctx, q.ContestID, func(n ranking.Partitions) (err error) {
		part, events, err = f.events(ctx, q, n)
		return err
	})
	return part, events, err
}

// partition returns the number of the partition that the query is about. If the query names no valid one,
// it returns 0 and leaves the refusal to [FeedQuery.check]. That is because n is a guess until a partition
// has been read.
func (q FeedQuery) partition(n ranking.Partitions) int {
	switch {
	case q.Partition != nil && *q.Partition < n.Count():
		return *q.Partition
	case q.Partition == nil && q.UserID != "":
		return n.OfUser(q.UserID)
	}
	return 0
}

func (q FeedQuery) check(p *ranking.Partition) error {
	switch n := p.Partitions; {
	case q.Partition != nil && *q.Partition >= n.Count(), q.Partition == nil && q.UserID == "" && n.Several():
		return ranking.InvalidField("partition",
			"must be from 0 to %d in this contest, in which each partition has a log of its own", n.Count()-1)
	case q.After > 0 && n.OfSeq(q.After) != p.Number():
		return ranking.InvalidField("after",
			"is a seq of partition %d, and not of %d; keep one for each partition", n.OfSeq(q.After), p.Number())
	}
	return nil
}

func (f *Feed) events(
	ctx context.Context, q FeedQuery, n ranking.Partitions,
) (part *ranking.Partition, events []ranking.Event, err error) {
	start := time.Now()
	filter := repository.EventFilter{Through: q.After, UserID: q.UserID, Task: q.Task, Kind: q.Kind}
	for {
		err = f.router.ReadPartition(ctx, q.ContestID, n, q.partition(n), func(snapshot *repository.Snapshot) error {
			part = snapshot.Partition
			if err := q.check(part); err != nil {
				return err
			}
			filter.After = max(filter.Through, part.BaseSeq())
			if q.Latest {
				filter.After = max(filter.After, part.Seq-int64(q.Limit), part.Upkeep.Trimming.LastSeq)
			}
			filter.Limit = q.Limit - len(events)
			filter.Through = max(filter.After, part.Seq)
			if !filter.IsIndexed() {
				if last := part.Upkeep.Trimming.LastSeq; filter.After < last && !q.AcceptsGaps {
					return ranking.LogTrimmed("keep_event_days has deleted events, of which the last had seq %[1]d; "+
						"ask for after=%[1]d, or with gaps=true for the events that are left before it", last)
				}
				filter.Through = min(filter.Through, filter.After+feedWindow)
			}
			found, err := snapshot.Events(filter)
			events = append(events, found...)
			return err
		})
		unfinished := err == nil && len(events) < q.Limit && filter.Through < part.Seq
		switch {
		case unfinished && time.Since(start) < store.SlowTimeout && ctx.Err() == nil:
			continue
		case err != nil || len(events) > 0:
			return part, events, err
		case unfinished:
			return nil, nil, ranking.Unavailable.Errorf("search_too_long",
				"the search reached seq %d; raise after, or add user_id", filter.Through)
		}
		partitionID := part.ID
		part = nil // It may be large, and is not held during a wait.
		if grown, err := f.awaitEvent(ctx, partitionID, filter.Through, start.Add(q.Wait)); !grown {
			return nil, nil, err
		}
	}
}

// awaitEvent reports whether the log grew beyond a seq before the deadline.
func (f *Feed) awaitEvent(ctx context.Context, partitionID string, seq int64, deadline time.Time) (bool, error) {
	if !time.Now().Before(deadline) {
		return false, nil
	}
	defer f.waiters.Add(-1)
	if f.waiters.Add(1) > maxFeedWaiters {
		return false, ranking.Busy.Errorf("too_many_waiters",
			"%d readers already wait for events; ask without wait", maxFeedWaiters)
	}
	for time.Now().Before(deadline) && store.AwaitTick(ctx, feedPoll) {
		p, err := f.store.Partition(ctx, partitionID)
		if err != nil || p.Seq > seq {
			return err == nil, err
		}
	}
	return false, nil
}

package live

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/coalesce"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

const (
	// MaxFeedWait is the longest that a reader may wait for an event.
	MaxFeedWait    = 30 * time.Second
	maxFeedWaiters = 10_000
	feedPoll       = 100 * time.Millisecond
	// feedWindow bounds how much of the log one query searches for a task or a kind.
	feedWindow = 50_000
)

// A FeedQuery asks for the events after one. An empty UserID, Task or Kind matches any.
type FeedQuery struct {
	ContestID    string
	After        int64
	UserID, Task string
	Limit        int
	Wait         time.Duration // for an event, if there is none yet
	Kind         ranking.EventKind
}

// A Feed reads contests' logs.
type Feed struct {
	store   *store.Store
	waiters atomic.Int64
}

// NewFeed returns an instance's Feed.
func NewFeed(s *store.Store) *Feed { return &Feed{store: s} }

// Events returns part of a contest's log. No event can be missed by going on
// from the last one returned, because seq is handed out in commit order.
func (f *Feed) Events(ctx context.Context, q FeedQuery) (contest *ranking.Contest, events []ranking.Event, err error) {
	start := time.Now()
	filter := repository.EventFilter{Through: q.After, UserID: q.UserID, Task: q.Task, Kind: q.Kind}
	for {
		err = f.store.Read(ctx, q.ContestID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
			contest = snapshot.Contest
			filter.After, filter.Limit = filter.Through, q.Limit-len(events)
			filter.Through = max(filter.After, contest.Seq)
			if !filter.IsIndexed() {
				filter.Through = min(filter.Through, filter.After+feedWindow)
			}
			found, err := snapshot.Events(filter)
			events = append(events, found...)
			return err
		})
		unfinished := err == nil && len(events) < q.Limit && filter.Through < contest.Seq
		switch {
		case unfinished && time.Since(start) < store.SlowTimeout && ctx.Err() == nil:
			continue
		case err != nil || len(events) > 0:
			return contest, events, err
		case unfinished:
			return nil, nil, ranking.Unavailable.Errorf("search_too_long", "the search reached seq %d; raise after, or add user_id", filter.Through)
		}
		if grown, err := f.awaitEvent(ctx, q.ContestID, filter.Through, start.Add(q.Wait)); !grown {
			return contest, nil, err
		}
	}
}

// awaitEvent reports whether the log grew beyond a seq before the deadline.
func (f *Feed) awaitEvent(ctx context.Context, contestID string, seq int64, deadline time.Time) (bool, error) {
	if !time.Now().Before(deadline) {
		return false, nil
	}
	defer f.waiters.Add(-1)
	if f.waiters.Add(1) > maxFeedWaiters {
		return false, ranking.Busy.Errorf("too_many_waiters", "%d readers already wait for events; ask without wait", maxFeedWaiters)
	}
	for time.Now().Before(deadline) && coalesce.NextTick(ctx, feedPoll) {
		c, err := f.store.Contest(ctx, contestID)
		if err != nil || c.Seq > seq {
			return err == nil, err
		}
	}
	return false, nil
}

// Hidden returns up to limit hidden users with ids above after, and whether more follow.
func (f *Feed) Hidden(ctx context.Context, contestID, after string, limit int) (ids []string, more bool, err error) {
	err = f.store.Read(ctx, contestID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
		ids, err = snapshot.Hidden(after, limit+1)
		return err
	})
	return ids[:min(limit, len(ids))], len(ids) > limit, err
}

// Entrants returns up to limit users who have a status, with ids from one on.
func (f *Feed) Entrants(ctx context.Context, contestID, from string, limit int) (list []ranking.Record, err error) {
	err = f.store.Read(ctx, contestID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
		list, err = snapshot.Entrants(from, limit)
		return err
	})
	return list, err
}

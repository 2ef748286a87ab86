package service

import (
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

const (
	// MaxFeedWait is the longest that a reader may wait for an event.
	MaxFeedWait    = 30 * time.Second
	maxFeedWaiters = 10_000
	feedPoll       = 100 * time.Millisecond
	// feedWindow bounds how much of the log one query searches for a task.
	feedWindow = 50_000
)

// A FeedQuery asks for the events after one. An empty UserID or Task matches any.
type FeedQuery struct {
	ContestID    string
	After        int64
	UserID, Task string
	Limit        int
	Wait         time.Duration // for an event, if there is none yet
}

// Events returns part of a contest's log. No event can be missed by going on
// from the last one returned, because seq is handed out in commit order.
func (s *Service) Events(ctx context.Context, q FeedQuery) (contest *ranking.Contest, events []ranking.Event, err error) {
	start := time.Now()
	filter := repository.EventFilter{Through: q.After, UserID: q.UserID, Task: q.Task}
	for {
		err = s.read(ctx, q.ContestID, readTimeout, func(snapshot *repository.Snapshot) error {
			contest = snapshot.Contest
			filter.After, filter.Limit = filter.Through, q.Limit-len(events)
			if filter.Through = max(filter.After, contest.Seq); q.UserID == "" {
				filter.Through = min(filter.Through, filter.After+feedWindow)
			}
			found, err := snapshot.Events(filter)
			events = append(events, found...)
			return err
		})
		switch unfinished := err == nil && len(events) < q.Limit && filter.Through < contest.Seq; {
		case unfinished && time.Since(start) < slowTimeout && ctx.Err() == nil:
			continue
		case err != nil || len(events) > 0:
			return contest, events, err
		case unfinished:
			return nil, nil, ranking.Unavailable.Errorf("search_too_long", "the search reached seq %d; raise after, or add user_id", filter.Through)
		}
		if grown, err := s.awaitEvent(ctx, q.ContestID, filter.Through, start.Add(q.Wait)); !grown {
			return contest, nil, err
		}
	}
}

// awaitEvent reports whether the log grew beyond a seq before the deadline.
func (s *Service) awaitEvent(ctx context.Context, contestID string, seq int64, deadline time.Time) (bool, error) {
	if !time.Now().Before(deadline) {
		return false, nil
	}
	defer s.feedWaiters.Add(-1)
	if s.feedWaiters.Add(1) > maxFeedWaiters {
		return false, ranking.Busy.Errorf("too_many_waiters", "%d readers already wait for events; ask without wait", maxFeedWaiters)
	}
	for time.Now().Before(deadline) && nextTick(ctx, feedPoll) {
		c, err := s.Contest(ctx, contestID)
		if err != nil || c.Seq > seq {
			return err == nil, err
		}
	}
	return false, nil
}

// Hidden returns up to limit hidden users with ids above after, and whether more follow.
func (s *Service) Hidden(ctx context.Context, contestID, after string, limit int) (ids []string, more bool, err error) {
	err = s.read(ctx, contestID, readTimeout, func(snapshot *repository.Snapshot) error {
		ids, err = snapshot.Hidden(after, limit+1)
		return err
	})
	return ids[:min(limit, len(ids))], len(ids) > limit, err
}

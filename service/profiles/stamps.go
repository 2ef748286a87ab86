package profiles

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A profile in a board's memory is kept with its bucket's stamp from before it was read, and is current
// for as long as the bucket has that stamp. See repository/profile_changes.go for the buckets.

// abandonedAfter is when a change that has begun and not ended is taken to be over, as it is when its
// instance has died. It is several times the time limit of a write.
const abandonedAfter = time.Minute

// stamps are those of all buckets at one time. They are shared, and never changed.
type stamps struct {
	ofBucket [repository.ProfileBuckets]uint64 // zero while a change may be under way
	readAt   time.Time
}

func (s *stamps) of(userID string) uint64 { return s.ofBucket[repository.BucketOf(userID)] }

// A stamper reads the buckets when they are asked for, and so costs an idle instance nothing.
type stamper struct {
	read   func(context.Context) (*[repository.ProfileBuckets]repository.ProfileChange, error)
	latest atomic.Pointer[stamps]
	reads  store.SharedCalls[struct{}, *stamps]

	mu      sync.Mutex
	own     map[int]bool // the buckets that this instance has changed since a read began
	pending map[int]pendingChange
}

// A pendingChange is a bucket whose changes have not all ended, and when it was first seen like that.
type pendingChange struct {
	repository.ProfileChange
	since time.Time
}

// current returns stamps that are no older than lifetime.
func (s *stamper) current(ctx context.Context) *stamps {
	if latest := s.fresh(); latest != nil {
		return latest
	}
	latest, err := s.reads.Do(ctx, struct{}{}, func(ctx context.Context) (*stamps, error) {
		if latest := s.fresh(); latest != nil {
			return latest, nil
		}
		return s.refresh(ctx), nil
	})
	if err != nil {
		return new(stamps)
	}
	return latest
}

func (s *stamper) fresh() *stamps {
	if latest := s.latest.Load(); latest != nil && time.Since(latest.readAt) < lifetime {
		return latest
	}
	return nil
}

// refresh vouches for no bucket if it cannot read them, as when one shard is down. Profiles are then
// read from the database, which fails only for the users of that shard.
func (s *stamper) refresh(ctx context.Context) *stamps {
	next := &stamps{readAt: time.Now()}
	s.mu.Lock()
	s.own = map[int]bool{}
	s.mu.Unlock()
	changes, err := s.read(ctx)
	if err != nil {
		next.readAt = time.Now() // The failure may have taken longer than lifetime.
		s.latest.Store(next)
		return next
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	pending := map[int]pendingChange{}
	for bucket, change := range changes {
		isOver := change.Begun == change.Ended
		if !isOver {
			seen := s.pending[bucket]
			if seen.ProfileChange != change {
				seen = pendingChange{change, time.Now()}
			}
			pending[bucket] = seen
			isOver = next.readAt.Sub(seen.since) > abandonedAfter
		}
		if isOver && !s.own[bucket] {
			next.ofBucket[bucket] = 1 + uint64(change.Begun) + uint64(change.Ended)
		}
	}
	s.pending = pending
	s.latest.Store(next)
	return next
}

// noteOwn lets this instance show its own change at once.
func (s *stamper) noteOwn(userIDs ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.own == nil { // No stamp was ever asked for.
		return
	}
	next := new(stamps)
	if latest := s.latest.Load(); latest != nil {
		*next = *latest
	}
	for _, id := range userIDs {
		bucket := repository.BucketOf(id)
		next.ofBucket[bucket], s.own[bucket] = 0, true
	}
	s.latest.Store(next)
}

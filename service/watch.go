package service

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/budget"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// watchTick is the least time between two pages for one watcher.
	watchTick = 250 * time.Millisecond

	// The limits below are for the public, and hold apart for callers with a key.
	maxWatchers = 20_000
	// maxTopics bounds how many different pages are watched, as each is read
	// up to once a tick.
	maxTopics = 500
	// Each topic keeps its page in memory. The first freeTopicBytes of each are
	// bounded by maxTopics, and the rest by maxTopicBytes.
	freeTopicBytes = 64 << 10
	maxTopicBytes  = 32 << 20
)

var errTooManyWatchers = ranking.Busy.Errorf("too_many_watchers", "this instance has all the streams it can take; read the leaderboard route instead")

// A topic is one page that is being watched. One goroutine reads it for all
// its watchers, who each take the newest reading when they are ready for it.
// So there is no queue that a slow watcher could fill.
type topic struct {
	watchers int // guarded by topics.mu
	stop     context.CancelFunc

	mu     sync.Mutex
	newest *reading
}

type reading struct {
	began time.Time
	page  *Page
	err   error
	stale chan struct{} // closed when there is a newer one
}

type topics struct {
	mu        sync.Mutex
	audiences budget.Split[*audience]
	watchers  int // of both
}

// An audience is either the public or the callers with a key.
type audience struct {
	byKey    map[string]*topic
	watchers int
	pages    *budget.Budget
}

func newTopics() topics {
	newAudience := func() *audience { return &audience{byKey: map[string]*topic{}, pages: budget.New(maxTopicBytes)} }
	return topics{audiences: budget.Split[*audience]{Public: newAudience(), Keyed: newAudience()}}
}

func topicBytes(page *Page) int { return max(0, page.Size()-freeTopicBytes) }

// Watch yields a page at once, and then again at least once a second, changed
// or not, until ctx ends or there is an error. Writes on any instance show.
func (s *Service) Watch(ctx context.Context, q BoardQuery, selection ranking.Selection) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		page, err := s.Read(ctx, q, selection)
		if err != nil {
			yield(nil, err)
			return
		}
		// A reading that began earlier could be older than this page.
		notBefore := time.Now().Add(watchTick)
		t, leave, err := s.join(q, selection, topicBytes(page))
		if err != nil {
			yield(nil, err)
			return
		}
		defer leave()
		if !yield(page, nil) {
			return
		}
		for {
			// Copied out, so that a slow watcher does not keep an old page in memory.
			r := t.latest()
			due, failed, stale := r.began.After(notBefore), r.err != nil, r.stale
			if due && (!yield(r.page, r.err) || failed) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-stale:
			}
		}
	}
}

func (s *Service) join(q BoardQuery, selection ranking.Selection, size int) (t *topic, leave func(), err error) {
	all, key := &s.topics, fmt.Sprintf("%#v %#v", q, selection)
	all.mu.Lock()
	defer all.mu.Unlock()
	a := all.audiences.For(q.Trusted)
	t = a.byKey[key]
	if a.watchers >= maxWatchers || t == nil && len(a.byKey) >= maxTopics {
		return nil, nil, errTooManyWatchers
	}
	if t == nil {
		room, ok := a.pages.Claim(nil, size)
		if !ok {
			return nil, nil, errTooManyWatchers
		}
		ctx, stop := context.WithCancel(context.Background())
		t = &topic{stop: stop, newest: &reading{stale: make(chan struct{})}}
		a.byKey[key] = t
		go s.readTopic(ctx, t, q, selection, room)
	}
	t.watchers++
	a.watchers++
	all.watchers++
	return t, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.watchers--
		a.watchers--
		if t.watchers--; t.watchers == 0 {
			t.stop()
			delete(a.byKey, key)
		}
	}, nil
}

// readTopic reads a page again when its contest has a new version, and once a
// second regardless, for profiles and the turn of a period.
func (s *Service) readTopic(ctx context.Context, t *topic, q BoardQuery, selection ranking.Selection, room *budget.Claim) {
	defer room.Release()
	var last reading
	for nextTick(ctx, watchTick) {
		began := time.Now()
		c, err := s.Contest(ctx, q.ContestID)
		page := last.page
		if err == nil && (page == nil || page.Contest.Version != c.Version || began.Sub(last.began) > time.Second-watchTick/2) {
			page, err = s.Read(ctx, q, selection)
			if err == nil && !room.Exchange(nil, topicBytes(page)) {
				page, err = nil, errTooManyWatchers
			}
			last = reading{began: began, page: page}
		}
		t.publish(&reading{began: began, page: page, err: err, stale: make(chan struct{})})
	}
}

func (t *topic) latest() *reading {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.newest
}

func (t *topic) publish(r *reading) {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.newest.stale)
	t.newest = r
}

// nextTick waits for the clock to reach a multiple of an interval, so that all
// who wait wake together and share their poll. It reports false if ctx ended.
func nextTick(ctx context.Context, interval time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(time.Until(time.Now().Truncate(interval).Add(interval))):
		return true
	}
}

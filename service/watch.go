package service

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// watchTick is the least time between two pages for one watcher.
	watchTick   = 250 * time.Millisecond
	maxWatchers = 20_000
	// maxTopics bounds how many different pages are watched, as each is read
	// up to once a tick.
	maxTopics = 500
)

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
	mu       sync.Mutex
	byKey    map[string]*topic
	watchers int
}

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
		t, leave, err := s.join(q, selection)
		if err != nil {
			yield(nil, err)
			return
		}
		defer leave()
		if !yield(page, nil) {
			return
		}
		for r := t.latest(); ; r = t.latest() {
			if r.began.After(notBefore) && (!yield(r.page, r.err) || r.err != nil) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-r.stale:
			}
		}
	}
}

func (s *Service) join(q BoardQuery, selection ranking.Selection) (t *topic, leave func(), err error) {
	all, key := &s.topics, fmt.Sprintf("%#v %#v", q, selection)
	all.mu.Lock()
	defer all.mu.Unlock()
	t = all.byKey[key]
	if all.watchers >= maxWatchers || t == nil && len(all.byKey) >= maxTopics {
		return nil, nil, ranking.Busy.Errorf("too_many_watchers", "this instance has all the streams it can take; read the leaderboard route instead")
	}
	if t == nil {
		ctx, stop := context.WithCancel(context.Background())
		t = &topic{stop: stop, newest: &reading{stale: make(chan struct{})}}
		all.byKey[key] = t
		go s.readTopic(ctx, t, q, selection)
	}
	t.watchers++
	all.watchers++
	return t, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.watchers--
		if t.watchers--; t.watchers == 0 {
			t.stop()
			delete(all.byKey, key)
		}
	}, nil
}

// readTopic reads a page again when its contest has a new version, and once a
// second regardless, for profiles and the turn of a period.
func (s *Service) readTopic(ctx context.Context, t *topic, q BoardQuery, selection ranking.Selection) {
	var last reading
	for nextTick(ctx, watchTick) {
		began := time.Now()
		c, err := s.Contest(ctx, q.ContestID)
		page := last.page
		if err == nil && (page == nil || page.Contest.Version != c.Version || began.Sub(last.began) > time.Second-watchTick/2) {
			page, err = s.Read(ctx, q, selection)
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

// Package live serves the clients who wait for changes: streams of a page, and the
// feed of events. Both poll the database, so they see the writes of every instance.
package live

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// watchTick is the least time between two pages for one watcher.
	watchTick = 250 * time.Millisecond
	// maxChangeWait is how long a stream stays quiet while a change spreads over its contest's partitions.
	maxChangeWait = 5 * time.Second

	// Each limit below holds once for the public, and once for callers with a key.
	maxWatchers = 20_000
	// maxTopics bounds how many different pages are watched, as each is read
	// up to once a tick.
	maxTopics = 500
	// Each topic keeps its page in memory. The first freeTopicBytes of a page need no claim, since
	// maxTopics bounds their sum. The rest of the page, and its contest's list of tasks, count against
	// maxTopicBytes.
	freeTopicBytes = 64 << 10
	maxTopicBytes  = 32 << 20
)

var errTooManyWatchers = ranking.Busy.Errorf("too_many_watchers",
	"this instance has all the streams it can take; read the leaderboard route instead")

// A topic is one page that is being watched. One goroutine reads it for all
// its watchers, who each take the newest reading when they are ready for it.
// So there is no queue that a slow watcher could fill.
type topic struct {
	watchers int // guarded by Streams.mu
	stop     context.CancelFunc

	mu     sync.Mutex
	newest *reading
}

type reading struct {
	began time.Time
	page  *read.Page
	err   error
	stale chan struct{} // closed when there is a newer one
}

// Streams are the pages that an instance's clients watch.
type Streams struct {
	store  *store.Store
	reader *read.Reader

	mu        sync.Mutex
	audiences limit.PerAudience[*audience]
}

// A topicKey is a hash of the query and the selection. Their text may be 30 KB, which is too much for each
// watcher to hold.
type topicKey [sha256.Size]byte

// An audience is either the public or the callers with a key.
type audience struct {
	byKey    map[topicKey]*topic
	watchers int
	pages    *limit.Budget
}

// NewStreams returns Streams that nobody watches yet.
func NewStreams(s *store.Store, r *read.Reader) *Streams {
	newAudience := func() *audience {
		return &audience{byKey: map[topicKey]*topic{}, pages: limit.NewBudget(maxTopicBytes)}
	}
	audiences := limit.PerAudience[*audience]{Public: newAudience(), Keyed: newAudience()}
	return &Streams{store: s, reader: r, audiences: audiences}
}

// Watchers returns how many streams are open.
func (s *Streams) Watchers() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.audiences.Public.watchers + s.audiences.Keyed.watchers
}

// A room is a topic's share of the memory budget. The list of tasks is claimed apart from the page. It may
// be much larger, and all the pages of a contest share it, so it must count only once.
type room struct{ page, tasks *limit.Claim }

func (a *audience) claimRoom(page *read.Page) (r room, ok bool) {
	r.page, _ = a.pages.Claim(nil, 0) // A claim of nothing is always granted.
	r.tasks, _ = a.pages.Claim(nil, 0)
	ok = r.exchange(page)
	if !ok {
		r.release()
	}
	return r, ok
}

func (r room) exchange(page *read.Page) bool {
	tasks := page.Contest.Tasks
	ownBytes := page.Size() + page.Contest.Size() - tasks.Size()
	return r.page.Exchange(nil, max(0, ownBytes-freeTopicBytes)) && r.tasks.Exchange(tasks, tasks.Size())
}

func (r room) release() {
	r.page.Release()
	r.tasks.Release()
}

// ownCopy copies a selection's user ids. They point into the request's URL, which a topic would otherwise
// keep in memory after the request has ended.
func ownCopy(selection ranking.Selection) ranking.Selection {
	friends, hasIDs := selection.(ranking.Friends)
	if !hasIDs {
		return selection
	}
	userIDs := make([]string, len(friends.UserIDs))
	for i, id := range friends.UserIDs {
		userIDs[i] = strings.Clone(id)
	}
	friends.UserIDs = userIDs
	return friends
}

// Watch yields a page at once, and then again at least once a second, changed
// or not, until ctx ends or there is an error. Writes on any instance show.
func (s *Streams) Watch(ctx context.Context, q read.Query, selection ranking.Selection) iter.Seq2[*read.Page, error] {
	return func(yield func(*read.Page, error) bool) {
		page, err := s.reader.Read(ctx, q, selection)
		if err != nil {
			yield(nil, err)
			return
		}
		// The topic's readings that began before this could be older than the page just read, and are
		// skipped.
		notBefore := time.Now().Add(watchTick)
		t, leave, err := s.join(q, selection, page)
		if err != nil {
			yield(nil, err)
			return
		}
		defer leave()
		if !yield(page, nil) {
			return
		}
		for {
			// Only stale is used after the yield, so that a slow watcher keeps no old page in memory.
			r := t.latest()
			due := r.began.After(notBefore)
			failed := r.err != nil
			stale := r.stale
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

func (s *Streams) join(
	q read.Query, selection ranking.Selection, first *read.Page,
) (t *topic, leave func(), err error) {
	key := topicKey(sha256.Sum256(fmt.Appendf(nil, "%#v %#v", q, selection)))
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.audiences.For(q.Trusted)
	t = a.byKey[key]
	if a.watchers >= maxWatchers || t == nil && len(a.byKey) >= maxTopics {
		return nil, nil, errTooManyWatchers
	}
	if t == nil {
		room, ok := a.claimRoom(first)
		if !ok {
			return nil, nil, errTooManyWatchers
		}
		ctx, stop := context.WithCancel(context.Background())
		t = &topic{stop: stop, newest: &reading{stale: make(chan struct{})}}
		a.byKey[key] = t
		go s.runTopic(ctx, t, q, ownCopy(selection), room)
	}
	t.watchers++
	a.watchers++
	return t, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		a.watchers--
		t.watchers--
		if t.watchers == 0 {
			t.stop()
			delete(a.byKey, key)
		}
	}, nil
}

// runTopic reads a topic until ctx ends. A panic reaches the watchers as an error, and reading goes on for
// those who join later.
func (s *Streams) runTopic(ctx context.Context, t *topic, q read.Query, selection ranking.Selection, room room) {
	defer room.release()
	for ctx.Err() == nil {
		err := panics.Catch(func() error {
			s.readTopic(ctx, t, q, selection, room)
			return nil
		})
		if err != nil {
			t.publish(&reading{began: time.Now(), err: err, stale: make(chan struct{})})
		}
	}
}

// readTopic reads the page again when its contest has a new version. It also does so once a second, since
// profiles and the current period change without one. A contest of several partitions is read at every
// tick, because asking each for its version would cost as much.
func (s *Streams) readTopic(ctx context.Context, t *topic, q read.Query, selection ranking.Selection, room room) {
	last := reading{began: time.Now()}
	for store.AwaitTick(ctx, watchTick) {
		began := time.Now()
		c, err := s.store.Partition(ctx, q.ContestID)
		page := last.page
		isOld := began.Sub(last.began) > time.Second-watchTick/2
		if err == nil && (page == nil || page.Contest.Version != c.Version || isOld || c.Partitions.Several()) {
			page, err = s.reader.Read(ctx, q, selection)
			if errors.Is(err, ranking.ErrChanging) && began.Sub(last.began) < maxChangeWait {
				continue
			}
			if err == nil && !room.exchange(page) {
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

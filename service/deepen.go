package service

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

const (
	// maxDeepContests are remembered as such. Any more cost a round trip each.
	maxDeepContests = 1000
	// maxFills is how many deep boards an instance fills at once.
	maxFills = 4
	// fillPause spaces the tries to claim a board, since any read may cause one.
	// brokenFillPause follows a fill that failed, as all will if Redis is too small.
	fillPause, brokenFillPause = 20 * time.Millisecond, time.Second
	// A fill holds up its contest's writes at most maxLocks times, each for at
	// most maxLockedSteps.
	maxLocks, maxLockedSteps = 5, 20
)

// fills are the deep boards that this instance is filling in the background.
type fills struct {
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	boards map[boardID]bool
}

func newFills() *fills {
	f := &fills{boards: map[boardID]bool{}}
	f.ctx, f.stop = context.WithCancel(context.Background())
	return f
}

// start runs fill unless it runs already, or too many others do. Then a later
// read will ask again.
func (f *fills) start(id boardID, fill func(context.Context)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.boards[id] || len(f.boards) == maxFills || f.ctx.Err() != nil {
		return
	}
	f.boards[id] = true
	f.running.Go(func() {
		fill(f.ctx)
		time.Sleep(fillPause)
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.boards, id)
	})
}

func (f *fills) count() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.boards)
}

func (f *fills) close() {
	f.mu.Lock()
	f.stop()
	f.mu.Unlock()
	f.running.Wait()
}

var errFillBroken = errors.New("a board was evicted, dropped or refused while it was filled")

// deepenSoon is called by a read that found a deep board missing or behind.
func (s *Service) deepenSoon(id boardID) {
	s.fills.start(id, func(ctx context.Context) {
		if err := s.deepen(ctx, id, true); errors.Is(err, errFillBroken) {
			s.log.Warn("filling the cache failed; if that goes on, Redis may be too small for cache_size", "contest_id", id.contestID, "error", err)
			select {
			case <-ctx.Done():
			case <-time.After(brokenFillPause):
			}
		} else {
			s.cacheFailed(err)
		}
	})
}

// deepen makes a deep board current, while the database answers for it.
//
// It copies the board in chunks, each from a snapshot of its own, and then the
// entries of the users who have had events since the first. A board that has
// missed a commit needs only that second part. If a write overtakes the last
// step, the rest is done under the contest's lock.
func (s *Service) deepen(ctx context.Context, id boardID, begin bool) error {
	p, err := s.cache.Claim(ctx, id.contestID, id.board, begin)
	f := filler{Service: s, board: id.board, progress: p}
	for f.progress != nil && f.last != cache.Finish && cmp.Or(err, f.failure, ctx.Err()) == nil {
		err = s.read(ctx, id.contestID, readTimeout, func(snapshot *repository.Snapshot) error {
			return f.step(ctx, snapshot, cache.Ticket{}, false)
		})
	}
	for locks := 0; f.progress != nil && locks < maxLocks && cmp.Or(err, f.failure, ctx.Err()) == nil; locks++ {
		err = s.readLocked(ctx, id.contestID, func(snapshot *repository.Snapshot) error { return f.finish(ctx, snapshot) })
	}
	return cmp.Or(err, f.failure)
}

// A filler holds the claim to one deep board.
type filler struct {
	*Service
	board    ranking.Board
	progress *cache.Progress // nil once the claim has ended
	last     cache.StepKind
	failure  error // of the cache, kept apart so that the database is not blamed
}

func (f *filler) step(ctx context.Context, snapshot *repository.Snapshot, t cache.Ticket, hurried bool) error {
	step, err := f.nextStep(snapshot, hurried)
	if err != nil {
		return err
	}
	f.last = step.Kind
	f.progress, err = f.cache.Advance(ctx, f.progress, t, step)
	if err != nil || f.progress == nil && f.last != cache.Finish && f.last != cache.Abandon {
		f.failure = errors.Join(errFillBroken, err)
	}
	return nil
}

// finish follows the log to its end, which the lock keeps in place. So a ticket
// that is taken now is as good as one from before the snapshot.
func (f *filler) finish(ctx context.Context, locked *repository.Snapshot) error {
	head, err := f.cache.Head(ctx, locked.Contest.ID)
	for steps := 0; err == nil && steps < maxLockedSteps; steps++ {
		if err = f.step(ctx, locked, head.Ticket, true); f.progress == nil || f.last == cache.Finish {
			break
		}
	}
	return err
}

// nextStep reads what a board needs next. A hurried step leaves it short.
func (f *filler) nextStep(snapshot *repository.Snapshot, hurried bool) (cache.Step, error) {
	c, p, chunk := snapshot.Contest, f.progress, int64(f.cache.Depths.Chunk)
	step := cache.Step{Kind: cache.Abandon, Contest: c}
	if p.Begun {
		if continues, err := snapshot.Continues(p.Mark); err != nil || !continues {
			return step, err
		}
		step.Behind = p.Behind + c.Seq - p.Mark.Seq
	}
	st, err := snapshot.Standing(f.board)
	// A board that is very far behind is sooner copied again.
	if err != nil || step.Behind > min(st.Total(), int64(c.CacheSize))+maxLockedSteps*chunk {
		return step, err
	}
	step.Total = st.Total()

	if room := min(chunk, int64(c.CacheSize)-p.Held); room > 0 && !p.Whole && !hurried {
		from := ranges.Everything.From
		if p.Held > 0 {
			from = p.Lowest.Next()
		}
		step.Entries, err = st.ListFrom(from, int(room))
		if step.Kind = cache.Extend; len(step.Entries) < int(room) {
			step.Kind = cache.Complete
		}
		for _, e := range step.Entries {
			step.UserIDs = append(step.UserIDs, e.UserID)
		}
		return step, err
	}

	after := c.Seq - step.Behind
	if step.Kind, step.Behind = cache.Follow, max(step.Behind-chunk, 0); step.Behind == 0 {
		step.Kind = cache.Finish
	}
	if step.UserIDs, err = snapshot.UsersOf(after, c.Seq-step.Behind); err == nil && len(step.UserIDs) > 0 {
		step.Entries, err = st.Find(step.UserIDs)
	}
	return step, err
}

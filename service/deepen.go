package service

import (
	"context"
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
	fillPause = 20 * time.Millisecond
	// maxLockedSteps bounds how often one fill holds up its contest's writes.
	maxLockedSteps = 20
	// orphansEvery is how soon the keys of an expired deep board are freed.
	orphansEvery = 10 * time.Minute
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

// deepenSoon is called by a read that found a deep board missing or behind.
func (s *Service) deepenSoon(id boardID) {
	s.fills.start(id, func(ctx context.Context) { s.cacheFailed(s.deepen(ctx, id, true)) })
}

// deepen makes a deep board current, while the database answers for it.
//
// It copies the board in chunks, each from a snapshot of its own, and then the
// entries of the users who have had events since the first. A board that has
// missed a commit needs only that second part. If writes keep overtaking the
// last step, it is taken under the contest's lock.
func (s *Service) deepen(ctx context.Context, id boardID, begin bool) error {
	p, err := s.cache.Claim(ctx, id.contestID, id.board, begin)
	for overtaken := 0; p != nil && err == nil && overtaken <= maxLockedSteps && ctx.Err() == nil; {
		var step cache.Step
		advance := func(snapshot *repository.Snapshot, t cache.Ticket) (err error) {
			if step, err = s.nextStep(snapshot, id.board, p, overtaken > 0); err == nil {
				p, err = s.cache.Advance(ctx, p, t, step)
			}
			return err
		}
		if overtaken == 0 {
			err = s.read(ctx, id.contestID, readTimeout, func(snapshot *repository.Snapshot) error { return advance(snapshot, cache.Ticket{}) })
		} else {
			err = s.readLocked(ctx, id.contestID, func(snapshot *repository.Snapshot) error {
				head, err := s.cache.Head(ctx, id.contestID)
				if err != nil {
					return err
				}
				return advance(snapshot, head.Ticket)
			})
		}
		if step.Kind == cache.Finish {
			overtaken++
		}
	}
	return err
}

// nextStep reads what a board needs next. A hurried step leaves it short.
func (s *Service) nextStep(snapshot *repository.Snapshot, b ranking.Board, p *cache.Progress, hurried bool) (cache.Step, error) {
	c, chunk := snapshot.Contest, int64(s.cache.Depths.Chunk)
	step := cache.Step{Kind: cache.Abandon, Contest: c}
	if p.Begun {
		if continues, err := snapshot.Continues(p.Mark); err != nil || !continues {
			return step, err
		}
		step.Behind = p.Behind + c.Seq - p.Mark.Seq
	}
	st, err := snapshot.Standing(b)
	if err != nil {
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

// dropOrphans runs until ctx ends; see [cache.Cache.DropOrphans].
func (s *Service) dropOrphans(ctx context.Context) {
	for more := s.cache != nil; more; more = nextTick(ctx, orphansEvery) {
		s.cacheFailed(s.cache.DropOrphans(ctx, ""))
	}
}

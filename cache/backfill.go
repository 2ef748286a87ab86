package cache

import (
	"context"
	"errors"
	"math"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxLockedSteps bounds how long [Backfill.FinishLocked] holds up a partition's writes.
const maxLockedSteps = 20

// maxFollowedUsers is the most users that one script can replace. A step's events move more
// than that only when they change the value of a decaying task. The board is then copied again.
const maxFollowedUsers = 3000

// ErrBackfillBroken says that Redis ended a backfill before it was done.
var ErrBackfillBroken = errors.New("a board was evicted, dropped or refused while it was filled")

// A StoredBoard is a board and its partition's log, in one snapshot of the database.
type StoredBoard interface {
	Total() int64
	// ListFrom returns up to limit entries from a key on, best first.
	ListFrom(k ranking.Key, limit int) ([]ranking.Entry, error)
	// Find returns the entries of those of the users who have one.
	Find(userIDs []string) ([]ranking.Entry, error)
	// Follow moves a trail on by up to so many events, and returns the users whom they may have moved.
	Follow(t ranking.Trail, events int64) (next ranking.Trail, userIDs []string, err error)
}

// A Backfill makes one deep board current. It holds a claim on the board, so that
// only one instance does this work.
//
// It first copies the board, a chunk from each snapshot. It then catches up, by
// copying again the users who have had events since the first snapshot. A board
// that has only missed a commit needs just the second part.
type Backfill struct {
	cache    *Cache
	progress *Progress // nil once the claim has ended
	last     StepKind
	err      error
}

// BeginBackfill claims a deep board. The backfill has ended already if the board
// is current, if another instance has the claim, or if Redis does not hold the
// board and create is false.
func (c *Cache) BeginBackfill(
	ctx context.Context, partitionID string, b ranking.Board, create bool,
) (*Backfill, error) {
	progress, err := c.Claim(ctx, partitionID, b, create)
	return &Backfill{cache: c, progress: progress}, err
}

// Ended reports whether there are no more steps to take. See [Backfill.Err].
func (f *Backfill) Ended() bool { return f.progress == nil }

// Overtaken reports whether the backfill caught up with its snapshot, only to find
// that a write had come since. [Backfill.FinishLocked] keeps that from happening again.
func (f *Backfill) Overtaken() bool { return !f.Ended() && f.last == Finish }

// Err is an [ErrBackfillBroken] if Redis ended the backfill, and otherwise nil.
func (f *Backfill) Err() error { return f.err }

// Step adds one snapshot's chunk to the board. It returns only the database's errors.
// A failure of Redis ends the backfill instead; see [Backfill.Err].
func (f *Backfill) Step(ctx context.Context, p *ranking.Partition, board StoredBoard) error {
	return f.step(ctx, p, board, Ticket{}, false)
}

// FinishLocked catches up with a partition whose lock the caller holds. A ticket must
// usually be taken before its snapshot, so that Redis notices a write in between. Under
// the lock there can be no such write, so this takes one afterwards.
func (f *Backfill) FinishLocked(ctx context.Context, p *ranking.Partition, board StoredBoard) error {
	head, err := f.cache.Head(ctx, p.ID)
	for steps := 0; err == nil && steps < maxLockedSteps; steps++ {
		err = f.step(ctx, p, board, head.Ticket, true)
		if f.Ended() || f.Overtaken() {
			break
		}
	}
	return err
}

func (f *Backfill) step(
	ctx context.Context, p *ranking.Partition, board StoredBoard, t Ticket, catchUpOnly bool,
) error {
	step, err := f.nextStep(p, board, catchUpOnly)
	if err != nil {
		return err
	}
	f.last = step.Kind
	f.progress, err = f.cache.Advance(ctx, f.progress, t, step)
	if err != nil || f.Ended() && f.last != Finish && f.last != Abandon {
		f.err = errors.Join(ErrBackfillBroken, err)
	}
	return nil
}

// nextStep reads what the board needs next. With catchUpOnly it copies no further
// chunk, which may leave the board shorter than its cache_size.
func (f *Backfill) nextStep(p *ranking.Partition, board StoredBoard, catchUpOnly bool) (step Step, err error) {
	progress := f.progress
	chunk := int64(f.cache.Depths.Chunk)
	size := int64(p.CacheSize)
	abandon := Step{Kind: Abandon, Partition: p}
	trail := ranking.Trail{Mark: p.Mark}
	if progress.Begun {
		trail = progress.Trail
	}
	if trail.Lag(p) > min(board.Total(), size)+maxLockedSteps*chunk {
		return abandon, nil // Copying it again is less work than catching up.
	}
	room := int(min(chunk, size-progress.Cached))
	copies, events := room > 0 && !progress.Whole && !catchUpOnly, chunk
	if copies {
		events = 0
	}
	trail, userIDs, err := board.Follow(trail, events)
	if errors.Is(err, ranking.ErrTrailLost) || len(userIDs) > maxFollowedUsers {
		return abandon, nil
	} else if err != nil {
		return abandon, err
	}
	step = Step{Kind: Follow, Partition: p, Total: board.Total(), Behind: trail.Behind, UserIDs: userIDs}
	if !copies {
		if trail.Behind == 0 {
			step.Kind = Finish
		}
		step.Entries, err = board.Find(userIDs)
		return step, err
	}

	from := ranking.Key{Score: math.MaxInt64} // above every entry
	if progress.Cached > 0 {
		from = progress.Lowest.Next()
	}
	step.Kind = Extend
	step.Entries, err = board.ListFrom(from, room)
	if len(step.Entries) < room {
		step.Kind = Complete
	}
	for _, e := range step.Entries {
		step.UserIDs = append(step.UserIDs, e.UserID)
	}
	return step, err
}

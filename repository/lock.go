package repository

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// maxLockWait bounds the waits for a partition's turn and for its lock, if the caller's deadline does not.
	maxLockWait = 15 * time.Second
	// maxQueuedWait is how long a transaction stays in the database's queue for a lock.
	maxQueuedWait = time.Second
	// At most six connections, half of the write pool, may wait in such queues.
	// Writers that have waited less than maxQueuedWait have places of their own,
	// so that those behind a paused instance cannot take them all.
	newWaiterPlaces = 4
	oldWaiterPlaces = 2
	// A writer that gets no place tries the lock again after these growing pauses.
	firstLockPoll = 25 * time.Millisecond
	lastLockPoll  = 500 * time.Millisecond
)

var errLockHeld = errors.New("another transaction holds the contest's lock, " +
	"such as one of an instance that is paused or cut off")

// locks keeps the writers that wait for partitions' locks from using up the write pool.
//
// The database's own queue for a lock is fair, and hands it over with no delay,
// but each waiter there holds a connection. So only one writer of a partition goes
// to the database at a time, and it first tries the lock without waiting. If
// that fails it joins the database's queue when one of a few places is free,
// and otherwise polls.
type locks struct {
	newWaiters, oldWaiters *semaphore.Weighted

	local *limit.Gate // orders this process's writers of each partition
}

func newLocks() *locks {
	return &locks{
		newWaiters: semaphore.NewWeighted(newWaiterPlaces),
		oldWaiters: semaphore.NewWeighted(oldWaiterPlaces),
		local:      limit.NewGate(1, math.MaxInt64),
	}
}

// transactLocked is [DB.transact] with the lock of a partition that exists and
// whose deleted flag is as given.
func (db *DB) transactLocked(
	ctx context.Context, id string, deleted bool, fn func(*gorm.DB, *ranking.Partition) error,
) error {
	return db.inTurn(ctx, id, func() error { return db.withLock(ctx, id, deleted, fn) })
}

// inTurn calls fn when the earlier writers of a partition in this process have ended.
func (db *DB) inTurn(ctx context.Context, id string, fn func() error) error {
	if isBackground(ctx) {
		defer db.giveWay() // It runs last, when the lock is free.
	}
	endTurn, err := db.locks.awaitTurn(ctx, id)
	if err != nil {
		return err
	}
	defer endTurn()
	return fn()
}

// withLock is [DB.transactLocked] for a caller whose turn it is.
func (db *DB) withLock(
	ctx context.Context, id string, deleted bool, fn func(*gorm.DB, *ranking.Partition) error,
) error {
	began := time.Now()
	waiting, cancel := context.WithTimeout(ctx, maxLockWait)
	defer cancel()
	var place waitingPlace
	defer place.leave()
	for poll := firstLockPoll; ; poll = min(2*poll, lastLockPoll) {
		err := db.transact(ctx, func(sql *gorm.DB) error {
			defer place.leave()
			p, err := findPartition(sql.Clauses(place.locking()...), id, deleted)
			if db.isContention(err) || err != nil && place.taken() && ctx.Err() != nil {
				return errLockHeld
			}
			if err != nil {
				return err
			}
			place.leave()
			return fn(sql, p)
		})
		if !errors.Is(err, errLockHeld) {
			return err
		}
		AnnounceWait(ctx, ForLock)
		places := db.locks.newWaiters
		if time.Since(began) >= maxQueuedWait {
			places = db.locks.oldWaiters
		}
		if !place.await(waiting, places, poll) {
			return errLockHeld
		}
	}
}

func (l *locks) awaitTurn(ctx context.Context, id string) (endTurn func(), err error) {
	if endTurn, ok := l.local.TryAcquire(id); ok {
		return endTurn, nil
	}
	AnnounceWait(ctx, ForLock)
	ctx, cancel := context.WithTimeout(ctx, maxLockWait)
	defer cancel()
	if endTurn, err = l.local.Acquire(ctx, id); err != nil {
		return nil, errLockHeld
	}
	return endTurn, nil
}

// A waitingPlace is a slot in one of the two semaphores that limit how many writers
// wait in the database. The zero value holds no slot.
type waitingPlace struct{ among *semaphore.Weighted }

func (p *waitingPlace) taken() bool { return p.among != nil }

// await takes one of the places if any comes free within the pause. It reports
// false once ctx has ended.
func (p *waitingPlace) await(ctx context.Context, places *semaphore.Weighted, pause time.Duration) bool {
	pausing, cancel := context.WithTimeout(ctx, pause)
	defer cancel()
	if places.Acquire(pausing, 1) == nil {
		p.among = places
	}
	return ctx.Err() == nil
}

func (p *waitingPlace) leave() {
	if p.taken() {
		p.among.Release(1)
		p.among = nil
	}
}

// locking makes a SELECT lock its rows, and wait for them only if p holds a slot.
// MySQL and MariaDB spell the time limit differently, and each ignores the other's as a comment.
func (p *waitingPlace) locking() []clause.Expression {
	if !p.taken() {
		return []clause.Expression{lockAtOnce}
	}
	return []clause.Expression{
		optimizerHint(fmt.Sprintf("MAX_EXECUTION_TIME(%d)", maxQueuedWait.Milliseconds())),
		clause.Locking{
			Strength: clause.LockingStrengthUpdate,
			Options:  fmt.Sprintf("/*M! WAIT %d */", maxQueuedWait/time.Second),
		},
	}
}

var lockAtOnce = clause.Locking{Strength: clause.LockingStrengthUpdate, Options: clause.LockingOptionsNoWait}

// An optimizerHint goes right after the word SELECT.
type optimizerHint string

func (h optimizerHint) ModifyStatement(statement *gorm.Statement) {
	selection := statement.Clauses["SELECT"]
	selection.AfterNameExpression = h
	statement.Clauses["SELECT"] = selection
}

func (h optimizerHint) Build(sql clause.Builder) { _, _ = sql.WriteString("/*+ " + string(h) + " */") }

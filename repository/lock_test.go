package repository

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// twoInstances share a database that has the contest "c".
func twoInstances(t *testing.T) (a, b *DB, dsn string) {
	dsn = testkit.SharedMySQL(t).BorrowDatabase(t)
	a, err := OpenMySQL(dsn)
	a = ready(t, a, err)
	b, err = OpenMySQL(dsn)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return a, b, dsn
}

func touch(*Tx) error { return nil }

// holdLocks creates contests and locks them from outside, until release is called.
func holdLocks(t *testing.T, db *DB, dsn string, contests int) (ids []string, release func()) {
	pool, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	holder, err := pool.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	require.NoError(t, err)
	for i := range contests {
		p := &ranking.Partition{ID: fmt.Sprint("held", i), Settings: ranking.DefaultSettings()}
		_, err := db.CreatePartition(t.Context(), p, touch)
		require.NoError(t, err)
		require.NoError(t, holder.QueryRow("SELECT seq FROM contests WHERE contest_id = ? FOR UPDATE", p.ID).Scan(new(int64)))
		ids = append(ids, p.ID)
	}
	return ids, func() { require.NoError(t, holder.Rollback()) }
}

// onceWaitedFor calls report once, when a transaction that first failed to get its lock so long ago fails again.
func onceWaitedFor(ctx context.Context, wait time.Duration, report func()) context.Context {
	firstFailure := sync.OnceValue(time.Now)
	report = sync.OnceFunc(report)
	return WithWaitHook(ctx, func(Wait) {
		if time.Since(firstFailure()) >= wait {
			report()
		}
	})
}

func awaitCount(t *testing.T, count *atomic.Int64, want int) {
	t.Helper()
	require.Eventually(t, func() bool { return count.Load() >= int64(want) }, maxLockWait, 10*time.Millisecond)
}

// takeTurns has two instances write to "c" without a break, and returns the
// order of their commits.
func takeTurns(t *testing.T, a, b *DB, commits int) string {
	var mu sync.Mutex
	var order strings.Builder
	var writers sync.WaitGroup
	for name, db := range map[string]*DB{"a": a, "b": b} {
		writers.Go(func() {
			for made := 0; made < commits; {
				_, err := db.Write(t.Context(), "c", func(*Tx) error {
					// Real time: this is the length of a transaction, in which the other must join the queue.
					time.Sleep(20 * time.Millisecond)
					mu.Lock()
					defer mu.Unlock()
					order.WriteString(name)
					made = order.Len()
					return nil
				})
				if !assert.NoError(t, err) {
					return
				}
			}
		})
	}
	writers.Wait()
	return order.String()
}

func TestWritersThatWaitForLocksLeaveThePoolAndFairTurnsToOthers(t *testing.T) {
	t.Parallel()
	a, b, dsn := twoInstances(t)
	held, release := holdLocks(t, a, dsn, 80)
	var waiters sync.WaitGroup
	var ended, oldWaiters atomic.Int64
	for _, id := range append(held, held...) {
		waiters.Go(func() {
			defer ended.Add(1)
			ctx := onceWaitedFor(t.Context(), maxQueuedWait, func() { oldWaiters.Add(1) })
			_, err := a.Write(ctx, id, touch)
			assert.NoError(t, err)
		})
	}
	// Of a contest's two writers, only one goes to the database.
	awaitCount(t, &oldWaiters, len(held))

	order := takeTurns(t, a, b, 40)
	require.Zero(t, ended.Load())
	// They alternate, unless a busy machine makes one miss a turn.
	require.Greater(t, strings.Count(order, "ab"), 10, order)

	release()
	waiters.Wait()
}

func TestAWriterThatNeverGetsTheLockSaysSo(t *testing.T) {
	t.Parallel()
	db, _, dsn := twoInstances(t)
	held, release := holdLocks(t, db, dsn, 1)
	ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
	defer cancel()
	_, err := db.Write(ctx, held[0], touch)
	require.Equal(t, ranking.Unavailable, ranking.KindOf(err))
	require.ErrorContains(t, err, "holds the contest's lock")

	release()
	_, err = db.Write(t.Context(), held[0], touch)
	require.NoError(t, err)
}

func TestPurgesThatWaitForLocksLeaveThePoolToOthers(t *testing.T) {
	t.Parallel()
	db, _, dsn := twoInstances(t)
	held, release := holdLocks(t, db, dsn, 2*mysqlWriteConns)
	var purges sync.WaitGroup
	var waiting atomic.Int64
	for _, id := range held {
		purges.Go(func() {
			_, err := db.Purge(onceWaitedFor(t.Context(), 0, func() { waiting.Add(1) }), id, 1)
			assert.NoError(t, err)
		})
	}
	awaitCount(t, &waiting, len(held))
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	_, err := db.Write(ctx, "c", touch)
	release()
	purges.Wait()
	require.NoError(t, err)
}

package repository

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
)

func scoreWithID(eventID string) func(*Tx) error {
	return func(tx *Tx) error {
		draft := scoreDraft(1, 1)
		draft.EventID = eventID
		return fold(tx, []ranking.Draft{draft})
	}
}

// warm creates a contest that adds scores up, and leaves it in memory with one event.
func (h *holder) warm(id string) {
	p := &ranking.Partition{ID: id, Settings: ranking.DefaultSettings()}
	_, err := h.CreatePartition(h.t.Context(), p, func(*Tx) error { return nil })
	require.NoError(h.t, err)
	require.NoError(h.t, batch(h.t, h.DB, id, scoreWithID("first")))
	h.Memory.Want(memory.ID{PartitionID: id}, ranking.Version{}, 1, 1)
	h.step()
}

func (h *holder) scoresOf(id string) []string {
	return testkit.Column(h.t, h.pools.Reads, fmt.Sprintf("SELECT score FROM scores WHERE contest_id = '%s'", id))
}

func purge(t *testing.T, db *DB, id string) {
	_, err := db.Write(t.Context(), id, (*Tx).Delete)
	require.NoError(t, err)
	_, err = db.Purge(t.Context(), id, 1000)
	require.NoError(t, err)
}

func TestOneContestsTroubleFailsNoOtherInASharedCommit(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		h, other := hold(t, db, 1<<20), twin(db)
		ids := []string{"plain", "retried", "overtaken", "purged", "locked", "also-plain"}
		for _, id := range ids {
			h.warm(id)
		}
		require.NoError(t, batch(t, other, "overtaken", scoreWithID("elsewhere")))
		purge(t, other, "purged")
		want := map[string]bool{"plain": true, "also-plain": true, "locked": !db.takesSeveralStatements()}
		unlock := func() error { return nil }
		if db.takesSeveralStatements() { // SQLite has no lock for one contest.
			lock := db.writes.Begin()
			require.NoError(t, lock.Exec("SELECT 1 FROM contests WHERE contest_id = 'locked' FOR UPDATE").Error)
			unlock = func() error { return lock.Rollback().Error }
		}

		type sharer struct {
			tx      *Tx
			outcome chan error
		}
		ready := make(chan sharer)
		var writers sync.WaitGroup
		for _, id := range ids {
			isFirstTry := true
			share := func(tx *Tx) error {
				if !isFirstTry {
					return tx.commitAlone()
				}
				isFirstTry = false
				s := sharer{tx, make(chan error)}
				ready <- s
				return <-s.outcome
			}
			writers.Go(func() {
				fold := scoreWithID(map[bool]string{true: "first", false: "second"}[id == "retried"])
				_, err := db.WriteBatch(t.Context(), id, Batch{Fold: fold, Share: share})
				assert.Equal(t, id == "purged", err != nil, "%s: %v", id, err)
			})
		}
		sharers, txs := make([]sharer, len(ids)), make([]*Tx, len(ids))
		for range ids {
			s := <-ready
			i := slices.Index(ids, s.tx.Partition.ID)
			sharers[i], txs[i] = s, s.tx
		}
		errs := db.CommitTogether(t.Context(), txs)
		require.NoError(t, unlock())
		for i, s := range sharers {
			assert.Equal(t, want[s.tx.Partition.ID], errs[i] == nil, "%s: %v", s.tx.Partition.ID, errs[i])
			s.outcome <- errs[i]
		}
		writers.Wait()

		for id, scores := range map[string][]string{
			"plain": {"2"}, "also-plain": {"2"}, "locked": {"2"}, "retried": {"1"}, "overtaken": {"3"}, "purged": nil,
		} {
			assert.ElementsMatch(t, scores, h.scoresOf(id), id)
		}
	})
}

// None of these changes takes a seq, so the log's own key would not stop a batch that had missed them.
func TestTheGuardStopsABatchThatWasWorkedOutForAnotherVersion(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		h, other := hold(t, db, 1<<20), twin(db)
		h.warm("purged")
		purge(t, other, "purged")
		require.True(t, ranking.IsNoContest(batch(t, db, "purged", scoreWithID("second"))))
		require.Empty(t, h.scoresOf("purged"))

		h.warm("erased")
		_, err := other.Write(t.Context(), "erased", func(tx *Tx) error { return tx.Erase("u1") })
		require.NoError(t, err)
		require.NoError(t, batch(t, db, "erased", scoreWithID("second")))
		require.Equal(t, []string{"1"}, h.scoresOf("erased"))

		h.warm("limited")
		_, err = other.Write(t.Context(), "limited", func(tx *Tx) error {
			tx.Partition.MaxScore = &ranking.Decimal{}
			return nil
		})
		require.NoError(t, err)
		require.ErrorContains(t, batch(t, db, "limited", scoreWithID("second")), "score")
		require.Equal(t, []string{"1"}, h.scoresOf("limited"))
	})
}

func TestAGuardThatFailsAheadOfAQueryGivesItsOwnError(t *testing.T) {
	db := newMySQL(t)
	load(t, db, 3, func(n int) int64 { return int64(n) })
	p, err := db.Partition(t.Context(), "c")
	require.NoError(t, err)
	queryInTransaction := func() error {
		g := db.newGuard(t.Context(), db.pools.Writes, p)
		defer g.rollBack()
		require.NoError(t, g.begin())
		_, err := (&Snapshot{Partition: p, db: db, sql: g.session()}).Records([]string{"u1"})
		// A client that waited for more of the reply would keep the lock until MySQL ended its session.
		require.NoError(t, g.tx.Rollback())
		return err
	}
	require.NoError(t, queryInTransaction())

	lock := db.writes.Begin()
	require.NoError(t, lock.Exec("SELECT 1 FROM contests WHERE contest_id = 'c' FOR UPDATE").Error)
	whileLocked := queryInTransaction()
	require.NoError(t, lock.Rollback().Error)
	require.True(t, db.isOvertaken(whileLocked), whileLocked)

	p.Version.Nonce++
	whenStale := queryInTransaction()
	require.True(t, db.isOvertaken(whenStale), whenStale)
}

func TestAGuardedQueryFailsHoweverGORMReadsIt(t *testing.T) {
	db := newMySQL(t)
	load(t, db, 3, func(n int) int64 { return int64(n) })
	p, err := db.Partition(t.Context(), "c")
	require.NoError(t, err)
	for _, isStale := range []bool{false, true} {
		if isStale {
			p.Version.Nonce++
		}
		s := &Snapshot{Partition: p, db: db, sql: db.newGuard(t.Context(), db.pools.Reads, p).session()}
		_, byRows := s.Records([]string{"u1"})
		_, withNoRows := s.Records([]string{"nobody"})
		_, byPluck := s.UsersOf(0, 3)
		_, byScan := s.NonceOf(1)
		for i, err := range []error{byRows, withNoRows, byPluck, byScan} {
			require.Equal(t, isStale, err != nil, "%d: %v", i, err)
			require.Equal(t, isStale, db.isOvertaken(err), "%d: %v", i, err)
		}
	}
}

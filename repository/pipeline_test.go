package repository

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestAHeldStatementThatFailsCommitsNothing(t *testing.T) {
	t.Run("with the commit", func(t *testing.T) { failHeldStatement(t, func(*Tx) {}) })
	t.Run("with a query whose error is dropped", func(t *testing.T) {
		failHeldStatement(t, func(tx *Tx) { _, _ = tx.Boards() })
	})
}

func failHeldStatement(t *testing.T, then func(*Tx)) {
	db := newMySQL(t)
	load(t, db, 1, func(int) int64 { return 1 })
	db.pools.Writes.SetMaxOpenConns(1) // The last write then gets the connection that failed.
	before, err := db.Partition(t.Context(), "c")
	require.NoError(t, err)

	_, err = db.Write(t.Context(), "c", func(tx *Tx) error {
		require.NoError(t, tx.Append([]ranking.Event{{Seq: 2, Kind: ranking.KindScore, UserID: "first"}}))
		require.NoError(t, tx.Append([]ranking.Event{{Seq: 1, Kind: ranking.KindScore, UserID: "taken"}}), "it is only held")
		then(tx)
		return nil
	})
	require.True(t, db.isDuplicate(err), err)

	after, err := db.Partition(t.Context(), "c")
	require.NoError(t, err)
	require.Equal(t, before, after)
	require.NoError(t, submit(t, db, []ranking.Draft{scoreDraft(2, 2)}), "seq 2 is still free")
}

func TestATransactionReadsWhatItHasHeldBack(t *testing.T) {
	db := newMySQL(t)
	_, err := db.Write(t.Context(), "c", func(tx *Tx) error {
		// Some of these fit beside the ones before them, and some do not.
		for _, count := range []int{1, 100, 100, 5000, 1} {
			events := make([]ranking.Event, count)
			for i := range events {
				tx.Partition.Seq++
				events[i] = ranking.Event{Seq: tx.Partition.Seq, Kind: ranking.KindScore, UserID: fmt.Sprint("?'; ", tx.Partition.Seq)}
			}
			require.NoError(t, tx.Append(events))
		}
		userIDs, err := tx.UsersOf(0, tx.Partition.Seq)
		require.Len(t, userIDs, 5202)
		require.Contains(t, userIDs, "?'; 5202")
		return err
	})
	require.NoError(t, err)
}

func TestACommitThatHangsNamesTheLikelyCauses(t *testing.T) {
	db := newMySQL(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, err := db.Write(ctx, "c", func(tx *Tx) error { return tx.sql.WithContext(mayDefer(ctx)).Exec("DO SLEEP(3)").Error })
	require.ErrorContains(t, err, errCommitHangs.Error())
}

// Vitess reports a COMMIT that it stopped waiting for as a statement timeout.
func TestACommitThatTimesOutIsNotRunAgain(t *testing.T) {
	for number, wantCalls := range map[int]int{3024: 1, 1213: maxTries} {
		db, calls := newMySQL(t), 0
		_, err := db.Write(t.Context(), "c", func(tx *Tx) error {
			calls++
			return tx.sql.WithContext(mayDefer(t.Context())).Exec(fmt.Sprint("SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = ", number)).Error
		})
		require.Error(t, err)
		require.Equal(t, wantCalls, calls, number)
	}
}

func TestABatchWhoseCommitTimesOutIsNotRunAgain(t *testing.T) {
	for number, wantCalls := range map[int]int{3024: 1, 1213: 2} {
		db, calls := newMySQL(t), 0
		err := batch(t, db, "c", func(tx *Tx) error {
			if calls++; calls > 1 {
				return nil
			}
			return tx.execLater(fmt.Sprint("SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = ", number))
		})
		require.Equal(t, wantCalls == 1, err != nil, "%d: %v", number, err)
		require.Equal(t, wantCalls, calls, number)
	}
}

func TestATakenContestIDIsFoundBeforeTheCallerAddsToTheTransaction(t *testing.T) {
	created, err := newMySQL(t).CreatePartition(t.Context(), &ranking.Partition{ID: "c"}, func(*Tx) error {
		t.Error("the id is taken")
		return nil
	})
	require.NoError(t, err)
	require.False(t, created)
}

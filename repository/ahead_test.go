package repository

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// forecasts works out one transaction for each user, each after the last.
func forecasts(t *testing.T, db *DB, users ...int) (list []ranking.Forecast) {
	c, err := db.Contest(t.Context(), "c")
	require.NoError(t, err)
	for _, user := range users {
		f, err := ranking.NewForecast(*c, 1, ranking.Request{Drafts: []ranking.Draft{scoreDraft(user, 1)}})
		require.NoError(t, err)
		list, c = append(list, f), &f.Contest
	}
	return list
}

func unheeded() {}

func atOnce() error { return nil }

func TestALaterForecastStoresItsRowsBeforeAnEarlierCommits(t *testing.T) {
	db := newMySQL(t)
	f := forecasts(t, db, 1, 2)
	commit, err := db.WriteAhead(t.Context(), f[1], unheeded, func() error {
		_, err := db.WriteAhead(t.Context(), f[0], unheeded, atOnce)
		require.Equal(t, 1, checkAgainstSortedSlice(t, db))
		return err
	})
	require.NoError(t, err)
	require.Equal(t, 2, checkAgainstSortedSlice(t, db))
	stored, err := db.Contest(t.Context(), "c")
	require.NoError(t, err)
	require.Equal(t, *stored, commit.Contest)
}

func TestAForecastThatWasOvertakenLeavesNothing(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		f := forecasts(t, db, 1)
		_, err := db.Write(t.Context(), "c", func(*Tx) error { return nil })
		require.NoError(t, err)
		_, err = db.WriteAhead(t.Context(), f[0], unheeded, atOnce)
		require.ErrorIs(t, err, errOvertaken)
		require.Zero(t, checkAgainstSortedSlice(t, db))
		require.NoError(t, submit(t, db, []ranking.Draft{scoreDraft(2, 1)}), "its seq is free again")
	})
}

// The writer has the lock and wants seq 1, which the forecast has inserted.
func TestAForecastGivesWayToAWriter(t *testing.T) {
	db := newMySQL(t)
	tries, written := make(chan struct{}, maxTries), make(chan error, 1)
	_, err := db.WriteAhead(t.Context(), forecasts(t, db, 1)[0], unheeded, func() error {
		go func() {
			_, err := db.Write(t.Context(), "c", func(tx *Tx) error {
				tries <- struct{}{}
				return fold(tx, []ranking.Draft{scoreDraft(2, 1), scoreDraft(3, 1)})
			})
			written <- err
		}()
		<-tries
		return nil
	})
	require.ErrorIs(t, err, errOvertaken)
	require.NoError(t, <-written)
	require.Empty(t, tries, "the writer must not be the victim of a deadlock")
	require.Equal(t, 2, checkAgainstSortedSlice(t, db))
}

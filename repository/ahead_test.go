package repository

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// forecasts works out one transaction for each user, each after the last.
func forecasts(t *testing.T, db *DB, users ...int) (list []ranking.Forecast) {
	p, err := db.Partition(t.Context(), "c")
	require.NoError(t, err)
	for _, user := range users {
		f, err := ranking.NewForecast(*p, 1, ranking.Request{Drafts: []ranking.Draft{scoreDraft(user, 1)}})
		require.NoError(t, err)
		list, p = append(list, f), &f.Partition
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
	stored, err := db.Partition(t.Context(), "c")
	require.NoError(t, err)
	require.Equal(t, *stored, commit.Partition)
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

// BenchmarkBulkLoad compares the two ways to load new users into a contest. One
// operation commits 2,500 of them, as a chunk of `leaderboard seed` does.
func BenchmarkBulkLoad(b *testing.B) {
	const size = 2500
	chunk := func(n int) []ranking.Draft {
		drafts := make([]ranking.Draft, size)
		for i := range drafts {
			user := n*size + i
			drafts[i] = scoreDraft(user, int64(user*7919%1000))
		}
		return drafts
	}
	run := func(name string, load func(b *testing.B, db *DB)) {
		benchmarkEachDB(b, name, func(b *testing.B, db *DB) {
			measure(b, db, func() { load(b, db) })
			p, err := db.Partition(b.Context(), "c")
			require.NoError(b, err)
			require.EqualValues(b, b.N*size, p.Seq)
		})
	}
	run("Write", func(b *testing.B, db *DB) {
		for n := range b.N {
			require.NoError(b, submit(b, db, chunk(n)))
		}
	})
	run("WriteAhead", func(b *testing.B, db *DB) {
		p, err := db.Partition(b.Context(), "c")
		require.NoError(b, err)
		var group errgroup.Group
		group.SetLimit(db.Overlap())
		committed := make(chan struct{})
		close(committed)
		for n := range b.N {
			f, err := ranking.NewForecast(*p, 1, ranking.Request{Drafts: chunk(n), Bulk: true})
			require.NoError(b, err)
			previous, appended, done := committed, make(chan struct{}), make(chan struct{})
			group.Go(func() error {
				defer close(done)
				_, err := db.WriteAhead(b.Context(), f, func() { close(appended) }, func() error { <-previous; return nil })
				return err
			})
			select {
			case <-appended:
			case <-done:
			}
			p, committed = &f.Partition, done
		}
		require.NoError(b, group.Wait())
	})
}

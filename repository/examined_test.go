package repository

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// examined counts the rows that MySQL's storage engine hands over during fn.
func examined(t *testing.T, s *Snapshot, fn func()) int {
	sofar := func() (total int) {
		var counters []struct{ Value int }
		require.NoError(t, s.sql.Raw("SHOW SESSION STATUS LIKE 'Handler_read%'").Scan(&counters).Error)
		for _, c := range counters {
			total += c.Value
		}
		return total
	}
	before := sofar()
	fn()
	return sofar() - before
}

func TestNoReadWalksATieOrABoard(t *testing.T) {
	// 100,000 users on one score, with 2,000 above them and 2,000 below.
	const users, edge = 104_000, 2000
	db := newOwnMySQL(t)
	load(t, db, users, func(n int) int64 { return int64(max(edge-n, 0) + min(users-edge-n-1, 0)) })
	// Two ranges of entries, and their way down from the root.
	limit := int(2*ranges.DefaultShape.Entries + 5*ranges.DefaultShape.Fanout)

	for _, position := range []int{edge / 2, edge, users / 2, users - edge - 1, users - 1} {
		user := fmt.Sprint("u", position)
		var key ranking.Key
		onBoard(t, db, func(st *Standing) {
			found, err := st.Find([]string{user})
			require.NoError(t, err)
			key = found[0].Key
		})
		key.Seq--
		for _, selection := range []ranking.Selection{
			ranking.Around{UserID: user},
			ranking.Around{UserID: user, Each: 4},
			ranking.Window{Offset: int64(position), Limit: 50},
			ranking.Window{After: key, Limit: 50},
			ranking.Friends{UserIDs: []string{user}, Window: ranking.Window{Limit: 1}},
		} {
			for _, ties := range []ranking.Ties{ranking.Earliest, ranking.Shared} {
				want := ranking.Ranked{Entry: ranking.Entry{UserID: user, Key: key}, Rank: int64(position + 1)}
				if want.Seq++; ties == ranking.Shared && key.Score == 0 {
					want.Rank = edge + 1
				}
				onBoard(t, twin(db), func(st *Standing) { // with nothing remembered
					rows := examined(t, st.Snapshot, func() {
						run, err := ties.Select(st, selection)
						require.NoError(t, err)
						require.Contains(t, run.Entries, want)
					})
					require.Less(t, rows, limit, "%+v, %s", selection, ties)
				})
			}
		}
	}

	onBoard(t, db, func(st *Standing) {
		require.Greater(t, examined(t, st.Snapshot, func() {
			_, err := ranking.Earliest.Select(st.WithoutRanges(), ranking.Around{UserID: "u52000"})
			require.NoError(t, err)
		}), 50_000, "a plain COUNT(*) must show on the meter")
	})
}

func TestAWriteCostsTheSameForAUserWithALongLog(t *testing.T) {
	db := newOwnMySQL(t)
	_, err := db.Write(t.Context(), "c", func(tx *Tx) error {
		_, err := tx.Partition.Reconfigure(ranking.Patch{"periods": []byte(`["weekly"]`)}, 0, ranking.Contents{HasScores: !tx.Partition.IsUnused()})
		return err
	})
	require.NoError(t, err)
	draft := func(user, n int) ranking.Draft {
		d := scoreDraft(user, 1)
		d.EventID, d.Task, d.At, d.AtGiven = fmt.Sprint(user, "-", n), fmt.Sprint("task", n), ranking.Instant(n), true
		return d
	}
	drafts := []ranking.Draft{draft(2, 1)}
	for n := range 10_000 {
		drafts = append(drafts, draft(1, 1+n))
	}
	for chunk := range slices.Chunk(drafts, 1000) {
		require.NoError(t, submit(t, db, chunk))
	}
	cost := func(d ranking.Draft) (rows int) {
		_, err := db.Write(t.Context(), "c", func(tx *Tx) error {
			rows = examined(t, &tx.Snapshot, func() { require.NoError(t, fold(tx, []ranking.Draft{d})) })
			return nil
		})
		require.NoError(t, err)
		return rows
	}
	require.Equal(t, cost(draft(2, 20_000)), cost(draft(1, 20_000)), "a new score")
	require.Equal(t, cost(draft(2, 1)), cost(draft(1, 1)), "a retry")
	require.Greater(t, cost(draft(1, 0)), 10_000, "a late score replays the log")
}

package repository

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/keys"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestSQLOrdersAnyKeysAsGoDoes(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		db.Shape = tiny
		random := rand.New(rand.NewPCG(7, 7))
		var board []ranking.Entry
		// Each board replaces the last in steps, so keys of different rules meet, as they do in a build.
		for _, hasTiebreaks := range []bool{true, false, true} {
			next := keys.Board(random, 60, hasTiebreaks)
			var updates []ranking.RecordUpdate
			for _, e := range board {
				updates = append(updates, ranking.RecordUpdate{Old: recordOf(e), New: &ranking.Record{UserID: e.UserID}})
			}
			for _, e := range next {
				updates = append(updates, ranking.RecordUpdate{Old: &ranking.Record{UserID: e.UserID}, New: recordOf(e)})
			}
			random.Shuffle(len(updates), func(i, j int) { updates[i], updates[j] = updates[j], updates[i] })
			for step := range slices.Chunk(updates, 40) {
				_, err := db.Write(t.Context(), "c", func(tx *Tx) error { return tx.Revise(step) })
				require.NoError(t, err)
				checkAgainstSortedSlice(t, db)
			}
			board = next
			onBoard(t, twin(db), func(st *Standing) {
				keys.Check(t, board, func(ties ranking.Ties, lookups []ranking.Lookup) ([]ranking.Run, error) {
					return ties.Runs(st, lookups)
				})
			})
		}
	})
}

func recordOf(e ranking.Entry) *ranking.Record {
	return &ranking.Record{UserID: e.UserID, Tallies: map[ranking.Board]ranking.Tally{ranking.Overall: {Key: e.Key}}}
}

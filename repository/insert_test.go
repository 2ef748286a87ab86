package repository

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// BenchmarkInsert compares this package's inserts with GORM's Create. One
// operation commits the rows of a batch of scores: an event and an entry for each.
func BenchmarkInsert(b *testing.B) {
	direct := func(sql *gorm.DB, db *DB, events []eventRow, scores []scoreRow) error {
		if err := insert(sql, db, events); err != nil {
			return err
		}
		return upsert(sql, db, scores)
	}
	overwrite := clause.OnConflict{DoUpdates: clause.AssignmentColumns(strings.Split(tallyColumns, ", "))}
	// GORM gets the same number of rows to a statement.
	throughGORM := func(sql *gorm.DB, db *DB, events []eventRow, scores []scoreRow) error {
		if err := sql.Table("events").CreateInBatches(events, db.insertRows()).Error; err != nil {
			return err
		}
		return sql.Table("scores").Clauses(overwrite).CreateInBatches(scores, db.insertRows()).Error
	}
	for _, size := range []int{1, 64, 2500} {
		benchmarkEachDB(b, fmt.Sprintf("scores=%d/direct", size), func(b *testing.B, db *DB) { benchmarkInsert(b, db, size, direct) })
		benchmarkEachDB(b, fmt.Sprintf("scores=%d/gorm", size), func(b *testing.B, db *DB) { benchmarkInsert(b, db, size, throughGORM) })
	}
}

func benchmarkInsert(b *testing.B, db *DB, size int, store func(*gorm.DB, *DB, []eventRow, []scoreRow) error) {
	events, scores := make([]eventRow, size), make([]scoreRow, size)
	measure(b, db, func() {
		for batch := range b.N {
			for i := range size {
				seq := int64(batch*size + i + 1)
				e := ranking.Event{Seq: seq, Kind: ranking.KindScore, UserID: fmt.Sprint("u", seq), Score: seq % 1000}
				events[i] = rowOfEvent("c", &e)
				scores[i] = scoreRow{ContestID: "c", UserID: e.UserID, Score: e.Score, Tiebreak: ranking.Key{Seq: seq}.Tiebreak()}
			}
			require.NoError(b, db.transact(b.Context(), func(sql *gorm.DB) error { return store(sql, db, events, scores) }))
		}
	})
	for _, table := range []string{"events", "scores"} {
		var stored int64
		require.NoError(b, db.reads.Table(table).Count(&stored).Error)
		require.EqualValues(b, b.N*size, stored, table)
	}
}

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
	for _, size := range []int{1, 64, 2500} {
		benchmarkEachDB(b, fmt.Sprintf("scores=%d/direct", size), func(b *testing.B, db *DB) { benchmarkInsert(b, db, size, insertDirectly) })
		benchmarkEachDB(b, fmt.Sprintf("scores=%d/gorm", size), func(b *testing.B, db *DB) { benchmarkInsert(b, db, size, insertThroughGORM) })
	}
}

func insertDirectly(tx *Tx, events []ranking.Event) error {
	d := delta{partitionID: tx.Partition.ID, scores: rowList{layout: scoresTable}, rows: tx.storedRows}
	for _, e := range events {
		d.saveTally(ranking.Overall, e.UserID, ranking.Tally{Key: ranking.Key{Score: e.Score, Seq: e.Seq}})
	}
	if err := tx.Append(events); err != nil {
		return err
	}
	return tx.upsert(d.scores)
}

// insertThroughGORM puts the same number of rows in a statement.
func insertThroughGORM(tx *Tx, events []ranking.Event) error {
	type eventRow struct {
		ContestID, Kind, UserID, EventID, Task, Replaces, Divisions string
		Seq, At, Score, Penalty, TargetSeq, Nonce                   int64
		AtGiven                                                     bool
		EventKey                                                    []byte
	}
	type scoreRow struct {
		ContestID, UserID                                      string
		Tiebreak                                               []byte
		Score, LastAt, PlainScore, PlainPenalty, PlainAttempts int64
	}
	eventRows, scoreRows := make([]eventRow, len(events)), make([]scoreRow, len(events))
	for i, e := range events {
		eventRows[i] = eventRow{ContestID: tx.Partition.ID, Seq: e.Seq, Kind: string(e.Kind), UserID: e.UserID, Score: e.Score}
		scoreRows[i] = scoreRow{ContestID: tx.Partition.ID, UserID: e.UserID, Score: e.Score, Tiebreak: ranking.Key{Seq: e.Seq}.StoredTiebreak()}
	}
	if err := tx.sql.Table("events").CreateInBatches(eventRows, tx.db.insertRows()).Error; err != nil {
		return err
	}
	overwrite := clause.OnConflict{DoUpdates: clause.AssignmentColumns(strings.Split(tallyColumns, ", "))}
	return tx.sql.Table("scores").Clauses(overwrite).CreateInBatches(scoreRows, tx.db.insertRows()).Error
}

func benchmarkInsert(b *testing.B, db *DB, size int, store func(*Tx, []ranking.Event) error) {
	events := make([]ranking.Event, size)
	measure(b, db, func() {
		for batch := range b.N {
			for i := range size {
				seq := int64(batch*size + i + 1)
				events[i] = ranking.Event{Seq: seq, Kind: ranking.KindScore, UserID: fmt.Sprint("u", seq), Score: seq % 1000}
			}
			require.NoError(b, db.transact(b.Context(), func(sql *gorm.DB) error {
				return store(db.newTx(sql, &ranking.Partition{ID: "c"}), events)
			}))
		}
	})
	for _, table := range []string{"events", "scores"} {
		var stored int64
		require.NoError(b, db.reads.Table(table).Count(&stored).Error)
		require.EqualValues(b, b.N*size, stored, table)
	}
}

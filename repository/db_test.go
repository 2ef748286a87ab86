package repository

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestMigrationsMayRunAtOnce(t *testing.T) {
	run := func(t *testing.T, open func() (*DB, error)) {
		applied := make([]int, 4)
		var wg sync.WaitGroup
		for i := range applied {
			db, err := open()
			require.NoError(t, err)
			wg.Go(func() {
				defer db.Close()
				var err error
				applied[i], err = db.Migrate(t.Context())
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		most := max(applied[0], applied[1], applied[2], applied[3])
		require.Positive(t, most)
		require.Equal(t, most, applied[0]+applied[1]+applied[2]+applied[3])
	}
	t.Run("mysql", func(t *testing.T) {
		dsn := testkit.SharedMySQL(t).NewDatabase(t)
		run(t, func() (*DB, error) { return OpenMySQL(dsn) })
	})
	t.Run("sqlite", func(t *testing.T) {
		path := t.TempDir() + "/a #1?.db"
		run(t, func() (*DB, error) { return OpenSQLite(path) })
	})
}

func TestPurgeGoesInChunksAndFreesTheIDLast(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		load(t, db, 25, func(n int) int64 { return int64(n) })
		_, err := db.Write(t.Context(), "c", (*Tx).Delete)
		require.NoError(t, err)
		chunks := 0
		for more := true; more; chunks++ {
			created, err := db.CreatePartition(t.Context(), &ranking.Partition{ID: "c"}, func(*Tx) error { return nil })
			require.NoError(t, err)
			require.False(t, created)
			more, err = db.Purge(t.Context(), "c", 10)
			require.NoError(t, err)
		}
		require.Greater(t, chunks, 5)
		tables, err := db.reads.Migrator().GetTables()
		require.NoError(t, err)
		for _, table := range tables {
			if db.reads.Migrator().HasColumn(table, "contest_id") {
				var rows int64
				require.NoError(t, db.reads.Table(table).Count(&rows).Error)
				require.Zero(t, rows, table)
			}
		}
	})
}

func TestALongJobLetsAnotherProcessWriteToSQLite(t *testing.T) {
	job := newSQLite(t)
	other, err := OpenSQLite(job.dialect.(sqliteDialect).path)
	require.NoError(t, err)
	defer other.Close()
	written := make(chan error, 1)
	write := sync.OnceFunc(func() { go func() { written <- submit(t, other, []ranking.Draft{scoreDraft(1, 1)}) }() })
	for len(written) == 0 {
		_, err := job.Write(InBackground(t.Context()), "c", func(*Tx) error {
			write()
			// Real time: SQLite tries a lock by the clock, and this step outlasts the pause between two tries.
			time.Sleep(300 * time.Millisecond)
			return ErrUnchanged
		})
		require.NoError(t, err)
	}
	require.NoError(t, <-written)
}

package repository

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAMigrationThatWasAppliedButNotRecordedIsPassedOver(t *testing.T) {
	db := newOwnMySQL(t)
	require.NoError(t, db.writes.Exec("DELETE FROM goose_db_version WHERE version_id > 10").Error)
	_, err := db.Migrate(t.Context())
	require.NoError(t, err)
	var recorded int
	require.NoError(t, db.writes.Raw("SELECT COUNT(*) FROM goose_db_version WHERE version_id BETWEEN 11 AND 14").Scan(&recorded).Error)
	require.Equal(t, 4, recorded)
}

func TestASchemaOfANewerReleaseIsRefused(t *testing.T) {
	eachOwnDB(t, func(t *testing.T, db *DB) {
		require.NoError(t, db.writes.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (900, TRUE)").Error)
		_, err := db.Migrate(t.Context())
		require.ErrorContains(t, err, "its schema is at version 900, and this release knows only up to")
	})
}

func TestAMigrationThatWaitsForASnapshotLetsOtherStatementsPass(t *testing.T) {
	t.Parallel()
	db := newOwnMySQL(t)
	require.NoError(t, db.writes.Exec("ALTER TABLE contests DROP COLUMN tasks").Error)
	require.NoError(t, db.writes.Exec("DELETE FROM goose_db_version WHERE version_id >= 19").Error)
	const count = "SELECT COUNT(*) FROM contests"
	export, err := db.pools.Reads.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	require.NoError(t, export.QueryRow(count).Scan(new(int)))

	migrated := make(chan error, 1)
	go func() {
		_, err := db.Migrate(t.Context())
		migrated <- err
	}()
	require.Eventually(t, func() bool {
		const waiter = "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE '%metadata lock'"
		return db.pools.Reads.QueryRow(waiter).Scan(new(int)) == nil
	}, time.Minute, 10*time.Millisecond)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	require.NoError(t, db.pools.Reads.QueryRowContext(ctx, count).Scan(new(int)), "it is queued behind the migration")
	require.Empty(t, migrated)

	require.NoError(t, export.Rollback())
	require.NoError(t, <-migrated)
	require.NoError(t, db.pools.Reads.QueryRow("SELECT COUNT(tasks) FROM contests").Scan(new(int)))
}

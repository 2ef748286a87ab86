package repository

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMigrationThatWasAppliedButNotRecordedIsPassedOver(t *testing.T) {
	db := newMySQL(t)
	require.NoError(t, db.writes.Exec("DELETE FROM goose_db_version WHERE version_id > 10").Error)
	_, err := db.Migrate(t.Context())
	require.NoError(t, err)
	var recorded int
	require.NoError(t, db.writes.Raw("SELECT COUNT(*) FROM goose_db_version WHERE version_id BETWEEN 11 AND 14").Scan(&recorded).Error)
	require.Equal(t, 4, recorded)
}

func TestASchemaOfANewerReleaseIsRefused(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		require.NoError(t, db.writes.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (900, TRUE)").Error)
		_, err := db.Migrate(t.Context())
		require.ErrorContains(t, err, "its schema is at version 900, and this release knows only up to")
	})
}

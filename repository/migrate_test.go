package repository

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASchemaOfANewerReleaseIsRefused(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		require.NoError(t, db.writes.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (900, TRUE)").Error)
		_, err := db.Migrate(t.Context())
		require.ErrorContains(t, err, "its schema is at version 900, and this release knows only up to")
	})
}

package service

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/repository"
)

// newService is on a SQLite file of its own.
func newService(t *testing.T) *Service {
	db, err := repository.OpenSQLite(t.TempDir() + "/test.db")
	require.NoError(t, err)
	s := New(Config{DB: db})
	t.Cleanup(func() { s.Close(); require.NoError(t, db.Close()) })
	_, err = db.Migrate(t.Context())
	require.NoError(t, err)
	return s
}

// Package storetest is for tests inside the service's own packages. They cannot use
// the fixture in internal/testkit/site, because that imports them.
package storetest

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// Open returns a store on a SQLite file of its own. The cache may be nil.
func Open(t *testing.T, c *cache.Cache) (*repository.DB, *store.Store) {
	db, err := repository.OpenSQLite(t.TempDir() + "/test.db")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	_, err = db.Migrate(t.Context())
	require.NoError(t, err)
	return db, store.New(db, c, slog.Default(), time.Now)
}

// Create creates the contest "c".
func Create(t *testing.T, db *repository.DB, settings ranking.Patch) *ranking.Partition {
	p, err := ranking.FirstPartition("c", settings, ranking.InstantOf(time.Now()))
	require.NoError(t, err)
	_, err = db.CreatePartition(t.Context(), p, func(*repository.Tx) error { return nil })
	require.NoError(t, err)
	return p
}

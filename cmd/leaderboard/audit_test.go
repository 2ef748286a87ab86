package main

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/libtnb/sqlite"
	"github.com/stretchr/testify/require"
)

func TestVerifyFailsUntilRebuildHasRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.Contains(t, fails(t, dir, "verify"), "has no contests")
	succeeds(t, dir, "seed", "--contest", "c", "--users", "20")
	require.Contains(t, succeeds(t, dir, "verify"), "agrees")
	db, err := sql.Open(sqlite.DriverName, filepath.Join(dir, "data", "leaderboard.db"))
	require.NoError(t, err)
	_, err = db.Exec("UPDATE scores SET score = -1 WHERE user_id = 'u3'")
	require.NoError(t, err)
	require.NoError(t, db.Close())

	require.Regexp(t, `(?s)contest c: .*user "u3" has \(score -1,.*differences found: 1`, fails(t, dir, "verify"))
	require.Contains(t, succeeds(t, dir, "rebuild", "--contest", "c"), "mended: 1")
	succeeds(t, dir, "verify", "--contest", "c")
	require.Contains(t, fails(t, dir, "verify", "--contest", "absent"), "no contest")
}

package repository

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// exercise uses each kind of statement that a setting could spoil, and reads
// what it stored through connections of its own.
func exercise(t *testing.T, dsn, plainDSN string) {
	db, err := OpenMySQL(dsn)
	db = ready(t, db, err)
	other, err := OpenMySQL(plainDSN)
	require.NoError(t, err)
	defer other.Close()

	users := []ranking.User{{ID: `Zoë\'`, Profile: ranking.Profile{Nickname: "漢字 🏆"}}, {ID: "B"}}
	require.NoError(t, db.SaveUsers(t.Context(), users))
	for _, reader := range []*DB{other, db} {
		profiles, err := reader.Profiles(t.Context(), []string{users[0].ID, users[1].ID})
		require.NoError(t, err)
		require.Equal(t, map[string]ranking.Profile{users[0].ID: users[0].Profile, "B": {}}, profiles)
	}
	tooLong := ranking.User{ID: strings.Repeat("x", 200)}
	require.Error(t, db.SaveUsers(t.Context(), []ranking.User{tooLong}), "a value must never be cut to fit")

	for _, users := range []int{10, 20} {
		load(t, db, users, func(n int) int64 { return int64(n + users) })
		p, err := db.Partition(t.Context(), "c")
		require.NoError(t, err)
		require.NoError(t, other.Read(t.Context(), "c", func(s *Snapshot) error {
			require.Equal(t, s.Partition, p)
			return nil
		}))
		require.Equal(t, users, checkAgainstSortedSlice(t, db))
	}
	require.NoError(t, db.DeleteUser(t.Context(), "B"))
	profiles, err := other.Profiles(t.Context(), []string{"B"})
	require.NoError(t, err)
	require.Empty(t, profiles)

	_, err = db.Write(t.Context(), "c", (*Tx).Delete)
	require.NoError(t, err)
	more, err := db.Purge(t.Context(), "c", 1000)
	require.NoError(t, err)
	require.False(t, more)
}

func TestTheDSNCannotChangeWhatTheCodeReliesOn(t *testing.T) {
	t.Parallel()
	for name, parameters := range map[string]string{
		"autocommit":     "autocommit=0",
		"completion":     "completion_type=1",
		"sql_mode":       "sql_mode='ANSI,NO_BACKSLASH_ESCAPES'",
		"select limit":   "sql_select_limit=1",
		"guards":         "sql_safe_updates=1&max_join_size=1",
		"character sets": "charset=latin1&character_set_connection=ascii",
		"column names":   "columnsWithAlias=true&clientFoundRows=true&tinyInt1IsBool=true",
		"driver limits":  "maxAllowedPacket=100&readTimeout=1ns",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dsn := testkit.SharedMySQL(t).BorrowDatabase(t)
			exercise(t, dsn+"?"+parameters, dsn)
		})
	}
}

func TestTheServersDefaultsCannotChangeWhatTheCodeReliesOn(t *testing.T) {
	t.Parallel()
	server := testkit.StartMySQL(t)
	dsn := server.NewUser(t, server.NewDatabase(t), "ALL") // init_connect does not run for root
	statementLimit := "max_execution_time"
	if server.IsMariaDB() {
		statementLimit = "max_statement_time"
	}
	server.Exec(t,
		"SET GLOBAL init_connect = 'SET character_set_connection = ascii'",
		"SET GLOBAL autocommit = 0, completion_type = 'RELEASE', sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', unique_checks = 0",
		"SET GLOBAL sql_select_limit = 0, sql_safe_updates = 1, max_join_size = 1, max_sort_length = 64, "+statementLimit+" = 1",
		"SET GLOBAL TRANSACTION ISOLATION LEVEL READ UNCOMMITTED, READ ONLY")
	exercise(t, dsn, dsn)

	// These would show only in a slow statement, a long sort key or a race.
	db, err := OpenMySQL(dsn)
	require.NoError(t, err)
	defer db.Close()
	var limit, sortLength, uniqueChecks float64
	row := db.pools.Writes.QueryRowContext(t.Context(), "SELECT @@"+statementLimit+", @@max_sort_length, @@unique_checks")
	require.NoError(t, row.Scan(&limit, &sortLength, &uniqueChecks))
	require.Equal(t, []float64{0, 1024, 1}, []float64{limit, sortLength, uniqueChecks})
}

func TestSlowWorkMayPauseLongerThanAPlainWrite(t *testing.T) {
	t.Parallel()
	db := newMySQL(t)
	silenceLimit := func(deadline time.Duration) (seconds int) {
		ctx, cancel := context.WithTimeout(t.Context(), deadline)
		defer cancel()
		_, err := db.Write(ctx, "c", func(tx *Tx) error { return tx.sql.Raw("SELECT @@wait_timeout").Scan(&seconds).Error })
		require.NoError(t, err)
		return seconds
	}
	const plain, bulk = 10 * time.Second, time.Minute
	require.Equal(t, []int{8, 30, 8}, []int{silenceLimit(plain), silenceLimit(bulk), silenceLimit(plain)})
}

package repository

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// ready migrates a database and gives it the contest "c", whose operator is set.
func ready(t testing.TB, db *DB, err error) *DB {
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	_, err = db.Migrate(t.Context())
	require.NoError(t, err)
	p := &ranking.Partition{ID: "c", Settings: ranking.DefaultSettings()}
	p.Operator = ranking.Set
	_, err = db.CreatePartition(t.Context(), p, func(*Tx) error { return nil })
	require.NoError(t, err)
	return db
}

func newMySQL(t testing.TB) *DB {
	db, err := OpenMySQL(testkit.SharedMySQL(t).BorrowDatabase(t))
	return ready(t, db, err)
}

// newOwnMySQL has tables that no other test has used or will use. It is for a test that
// changes the schema, or that depends on the optimiser's statistics.
func newOwnMySQL(t testing.TB) *DB {
	db, err := OpenMySQL(testkit.SharedMySQL(t).NewDatabase(t))
	return ready(t, db, err)
}

func newSQLite(t testing.TB) *DB {
	db, err := OpenSQLite(t.TempDir() + "/test.db")
	return ready(t, db, err)
}

func eachDB(t *testing.T, test func(*testing.T, *DB)) {
	t.Run("mysql", func(t *testing.T) { test(t, newMySQL(t)) })
	t.Run("sqlite", func(t *testing.T) { test(t, newSQLite(t)) })
}

// eachOwnDB is eachDB for a test that changes the schema.
func eachOwnDB(t *testing.T, test func(*testing.T, *DB)) {
	t.Run("mysql", func(t *testing.T) { test(t, newOwnMySQL(t)) })
	t.Run("sqlite", func(t *testing.T) { test(t, newSQLite(t)) })
}

func scoreDraft(user int, score int64) ranking.Draft {
	return ranking.Draft{Kind: ranking.KindScore, UserID: fmt.Sprint("u", user), Score: ranking.Decimal{Units: score}}
}

// submit commits drafts, all at one time.
func submit(t testing.TB, db *DB, drafts []ranking.Draft) error {
	_, err := db.Write(t.Context(), "c", func(tx *Tx) error { return fold(tx, drafts) })
	return err
}

func fold(tx *Tx, drafts []ranking.Draft) error {
	request := ranking.Request{Drafts: drafts, Bulk: true}
	ledger, err := ranking.OpenLedger(tx.Partition, 1, tx, []ranking.Request{request})
	if err != nil {
		return err
	}
	if _, err := ledger.Apply(request); err != nil {
		return err
	}
	if err := tx.Append(ledger.Events()); err != nil {
		return err
	}
	return tx.Revise(ledger.Updates())
}

// load scores the users u0 to uN-1, in that order.
func load(t *testing.T, db *DB, users int, score func(n int) int64) {
	drafts := make([]ranking.Draft, users)
	for n := range drafts {
		drafts[n] = scoreDraft(n, score(n))
	}
	for chunk := range slices.Chunk(drafts, 5000) {
		require.NoError(t, submit(t, db, chunk))
	}
}

func onBoard(t *testing.T, db *DB, fn func(*Standing)) {
	require.NoError(t, db.Read(t.Context(), "c", func(s *Snapshot) error {
		st, err := s.Standing(ranking.Overall)
		if err == nil {
			fn(st)
		}
		return err
	}))
}

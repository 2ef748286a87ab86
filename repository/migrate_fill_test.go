package repository

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/migrations"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func execAll(t *testing.T, db *DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		require.NoError(t, db.writes.Exec(statement).Error)
	}
}

func rowsIn(t *testing.T, db *DB, table string) int {
	t.Helper()
	var rows int64
	require.NoError(t, db.reads.Table(table).Count(&rows).Error)
	return int(rows)
}

func isSQLite(db *DB) bool {
	_, is := db.dialect.(sqliteDialect)
	return is
}

// unfill leaves a database as if the first release had written it, and only its schema had been migrated.
func unfill(t *testing.T, db *DB) {
	t.Helper()
	execAll(t, db, "DELETE FROM participants", "UPDATE contests SET participants_seq = 0")
	execAll(t, db, "DELETE FROM nicknames", "DELETE FROM backfills")
}

// fill runs the migrations of participants and nicknames again, and none that came after them.
func fill(t *testing.T, db *DB) error {
	t.Helper()
	dialect, gooseDialect, pool := migrations.MySQL, goose.DialectMySQL, db.pools.Writes
	versions := []int64{31, 32}
	if isSQLite(db) { // Its write pool has too few connections.
		dialect, gooseDialect, pool = migrations.SQLite, goose.DialectSQLite3, db.pools.Reads
		versions = []int64{9, 10}
	}
	provider, err := migrations.NewProvider(dialect, gooseDialect, pool, goose.WithDisableVersioning(true))
	require.NoError(t, err)
	for _, version := range versions {
		if _, err := provider.ApplyVersion(t.Context(), version, true); err != nil {
			return err
		}
	}
	return nil
}

// refuseInserts makes the inserts of some rows fail, in place of those that it refused before.
func refuseInserts(t *testing.T, db *DB, table, condition string) {
	t.Helper()
	body := "IF " + condition + " THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'refused'; END IF"
	if isSQLite(db) {
		body = "WHEN " + condition + " BEGIN SELECT RAISE(ABORT, 'refused'); END"
	}
	execAll(t, db, "DROP TRIGGER IF EXISTS refuse", "CREATE TRIGGER refuse BEFORE INSERT ON "+table+" FOR EACH ROW "+body)
}

func createWithScores(t *testing.T, db *DB, p *ranking.Partition, drafts ...ranking.Draft) {
	t.Helper()
	_, err := db.CreatePartition(t.Context(), p, func(*Tx) error { return nil })
	require.NoError(t, err)
	_, err = db.Write(t.Context(), p.ID, func(tx *Tx) error { return fold(tx, drafts) })
	require.NoError(t, err)
}

func TestTheMigrationOfParticipantsResumes(t *testing.T) {
	t.Parallel()
	eachOwnDB(t, func(t *testing.T, db *DB) {
		var ids []string
		for n := range 60 { // That is more than one step takes.
			ids = append(ids, fmt.Sprintf("c%02d", n))
			p := &ranking.Partition{ID: ids[n], Settings: ranking.DefaultSettings()}
			createWithScores(t, db, p, scoreDraft(n, 1), scoreDraft(100, 1), scoreDraft(100, 2))
		}
		split := &ranking.Partition{ID: "split", Settings: ranking.DefaultSettings()}
		split.Partitions = 2
		createWithScores(t, db, split, scoreDraft(100, 1))
		unfill(t, db)

		refuseInserts(t, db, "participants", "NEW.contest_id = 'c55'")
		require.ErrorContains(t, fill(t, db), "refused")
		require.Equal(t, []string{"c50", "c51"}, contestsNotCovered(t, db)[:2])

		refuseInserts(t, db, "participants", "NEW.contest_id < 'c50'") // What is done is not done again.
		require.NoError(t, fill(t, db))
		require.Equal(t, []string{"split"}, contestsNotCovered(t, db))
		require.Equal(t, 2*len(ids), rowsIn(t, db, "participants"))
		for n, id := range ids {
			require.Equal(t, []string{id}, contestsOf(t, db, fmt.Sprint("u", n)))
		}
		require.Equal(t, append(ids, "split"), contestsOf(t, db, "u100"))
	})
}

type nicknameRow struct{ UserID, SearchKey string }

func nicknameRows(t *testing.T, db *DB) (rows []nicknameRow) {
	t.Helper()
	require.NoError(t, db.reads.Table("nicknames").Order("user_id").Find(&rows).Error)
	return rows
}

func TestTheMigrationOfNicknamesResumes(t *testing.T) {
	t.Parallel()
	eachOwnDB(t, func(t *testing.T, db *DB) {
		users := make([]ranking.User, 2500) // They take three steps.
		for n := range users {
			users[n].ID = fmt.Sprintf("u%04d", n)
			users[n].Nickname = fmt.Sprintf("Zoë %04d", n)
		}
		users[7].Nickname = ""
		users[8].Nickname = strings.Repeat("語", 30) // Its key ends in the middle of a character.
		require.NoError(t, db.SaveUsers(t.Context(), users))
		indexed := nicknameRows(t, db)
		unfill(t, db)
		execAll(t, db, "INSERT INTO nicknames (user_id, search_key) VALUES ('u0007', x'61'), ('u0009', x'61')")

		refuseInserts(t, db, "nicknames", "NEW.user_id = 'u1700'")
		require.ErrorContains(t, fill(t, db), "refused")

		refuseInserts(t, db, "nicknames", "NEW.user_id < 'u1000'") // What is done is not done again.
		require.NoError(t, fill(t, db))
		require.Equal(t, indexed, nicknameRows(t, db))
		found, err := db.UsersWithWord(t.Context(), "zoe 2499", 10)
		require.NoError(t, err)
		require.Equal(t, []string{"u2499"}, found)
	})
}

func TestNicknamesThatAReleaseIndexedInTheBackgroundAreLeftAlone(t *testing.T) {
	t.Parallel()
	eachOwnDB(t, func(t *testing.T, db *DB) {
		require.NoError(t, db.SaveUsers(t.Context(), []ranking.User{{ID: "u", Profile: ranking.Profile{Nickname: "Ann"}}}))
		unfill(t, db)
		execAll(t, db, "INSERT INTO backfills (name, progress) VALUES ('nicknames', '')")
		refuseInserts(t, db, "nicknames", "TRUE")
		require.NoError(t, fill(t, db))
	})
}

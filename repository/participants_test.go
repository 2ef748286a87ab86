package repository

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func contestsOf(t *testing.T, db *DB, userID string) []string {
	ids, err := db.ContestsOf(t.Context(), userID)
	require.NoError(t, err)
	return ids
}

// contestsNotCovered returns those whose logs an erasure has to search.
func contestsNotCovered(t *testing.T, db *DB) []string {
	ids, err := db.missingParticipants(t.Context(), "")
	require.NoError(t, err)
	return ids
}

func TestAUsersContestIsFoundBeforeAndAfterItsParticipantsAreFilledIn(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		require.NoError(t, submit(t, db, []ranking.Draft{scoreDraft(1, 1), {Kind: ranking.KindHide, UserID: "u2"}}))
		expectFound := func() {
			t.Helper()
			require.Equal(t, []string{"c"}, contestsOf(t, db, "u1"))
			require.Equal(t, []string{"c"}, contestsOf(t, db, "u2"))
			require.Empty(t, contestsOf(t, db, "u9"))
		}
		expectFound()
		require.Empty(t, contestsNotCovered(t, db))

		unfill(t, db)
		require.NoError(t, submit(t, db, []ranking.Draft{scoreDraft(3, 1)}))
		expectFound()
		require.Equal(t, []string{"c"}, contestsNotCovered(t, db))

		require.NoError(t, fill(t, db))
		expectFound()
		require.Empty(t, contestsNotCovered(t, db))
	})
}

func TestALargeContestListsNoMoreParticipantsAndIsAskedInstead(t *testing.T) {
	db := newMySQL(t)
	load(t, db, maxIndexedEvents+1, func(int) int64 { return 1 })
	var rows int64
	require.NoError(t, db.reads.Table("participants").Count(&rows).Error)
	require.EqualValues(t, maxIndexedEvents, rows)
	require.Equal(t, []string{"c"}, contestsOf(t, db, "u10000"))

	unfill(t, db)
	require.NoError(t, fill(t, db))
	require.Zero(t, rowsIn(t, db, "participants"))
	require.Equal(t, []string{"c"}, contestsOf(t, db, "u10000"))
}

func TestAContestThatIsWrittenToDuringTheMigrationIsStillSearched(t *testing.T) {
	t.Parallel()
	eachDB(t, func(t *testing.T, db *DB) {
		require.NoError(t, submit(t, db, []ranking.Draft{scoreDraft(1, 1)}))
		unfill(t, db)
		execAll(t, db, `CREATE TRIGGER stray_writer AFTER INSERT ON participants FOR EACH ROW
			BEGIN UPDATE contests SET seq = seq + 1; END`)
		require.NoError(t, fill(t, db))
		require.Equal(t, []string{"c"}, contestsNotCovered(t, db))
	})
}

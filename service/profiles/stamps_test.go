package profiles

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/storetest"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

func TestAStampChangesWithItsBucketAlone(t *testing.T) {
	db, st := storetest.Open(t, nil)
	reader, writer := New(db, st), New(db, st)
	before := reader.stamper.refresh(t.Context())
	require.NoError(t, writer.Save(t.Context(), []ranking.User{{ID: "ada", Profile: ranking.Profile{Nickname: "Ada"}}}))
	saved := reader.stamper.refresh(t.Context())
	require.NoError(t, writer.Delete(t.Context(), "ada"))
	deleted := reader.stamper.refresh(t.Context())

	require.Len(t, map[uint64]bool{0: true, before.of("ada"): true, saved.of("ada"): true, deleted.of("ada"): true}, 4)
	require.Equal(t, before.of("bob"), deleted.of("bob"))
}

func TestAChangeThatNeverEndsHoldsItsBucketOnlyForAWhile(t *testing.T) {
	db, st := storetest.Open(t, nil)
	p := New(db, st)
	before := p.stamper.refresh(t.Context()).of("ada")
	_, err := db.Pools().Writes.Exec("ALTER TABLE users RENAME TO away")
	require.NoError(t, err)
	require.Error(t, New(db, st).Delete(t.Context(), "ada"))
	for range 2 {
		require.Zero(t, p.stamper.refresh(t.Context()).of("ada"))
	}

	seen := p.stamper.pending[repository.BucketOf("ada")]
	seen.since = seen.since.Add(-abandonedAfter - time.Second)
	p.stamper.pending[repository.BucketOf("ada")] = seen
	require.NotContains(t, []uint64{0, before}, p.stamper.refresh(t.Context()).of("ada"))
}

func TestNoProfileIsVouchedForWhileTheBucketsCannotBeRead(t *testing.T) {
	db, st := storetest.Open(t, nil)
	p := New(db, st)
	require.NotZero(t, p.stamper.refresh(t.Context()).of("ada"))
	_, err := db.Pools().Writes.Exec("DROP TABLE profile_changes")
	require.NoError(t, err)
	require.Zero(t, p.stamper.refresh(t.Context()).of("ada"))
}

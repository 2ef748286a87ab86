package read

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/storetest"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
)

func TestMadeUpBoardsTakeNoRoomInTheProcess(t *testing.T) {
	redis, err := cache.Open("redis://"+testkit.StartRedis(t).Addr(), slog.Default())
	require.NoError(t, err)
	defer redis.Close()
	db, st := storetest.Open(t, redis)
	p := storetest.Create(t, db, ranking.Patch{"cache_size": []byte(`"all"`)})
	backfills := NewBackfiller(st, redis, slog.Default())
	defer backfills.Close()
	r := New(st, partition.NewRouter(st), redis, db.Memory, profiles.New(db, st), backfills)

	for i := range 10 {
		q := Query{ContestID: p.ID, Filter: ranking.Filter{Division: fmt.Sprint("none", i)}}
		page, err := r.Read(t.Context(), q, ranking.Friends{UserIDs: []string{"ann"}, Window: ranking.Window{Limit: 1}})
		require.NoError(t, err)
		require.Empty(t, page.Rows)
		assert.Nil(t, r.tops.last(q), "its top is kept")
		require.Zero(t, backfills.Running(), "it is being filled")
	}
}

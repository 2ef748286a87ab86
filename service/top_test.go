package service

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/testenv"
)

func TestMadeUpBoardsTakeNoRoomInTheProcess(t *testing.T) {
	ctx, s := t.Context(), newService(t)
	var err error
	s.cache, err = cache.Open("redis://"+testenv.StartRedis(t).Addr(), slog.Default())
	require.NoError(t, err)
	defer s.cache.Close()
	c, _, err := s.EnsureContest(ctx, "c", ranking.Patch{"cache_size": []byte(`"all"`)})
	require.NoError(t, err)
	s.deepContests.Set(c.ID, c)

	for i := range 10 {
		q := BoardQuery{ContestID: c.ID, Filter: ranking.Filter{Division: fmt.Sprint("none", i)}}
		page, err := s.Read(ctx, q, ranking.Friends{UserIDs: []string{"ann"}, Window: ranking.Window{Limit: 1}})
		require.NoError(t, err)
		require.Empty(t, page.Rows)
		_, kept := s.tops.GetIfPresent(boardID{c.ID, ranking.Board{Division: q.Division}})
		assert.False(t, kept, "its top is kept")
		require.Zero(t, s.fills.count(), "it is being filled")
	}
}

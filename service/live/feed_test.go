package live

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/storetest"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

func TestAtTheLimitOfWaitersTheFeedServesWhoeverDoesNotWait(t *testing.T) {
	db, st := storetest.Open(t, nil)
	storetest.Create(t, db, nil)
	feed := NewFeed(st, partition.NewRouter(st))
	feed.waiters.Store(maxFeedWaiters)

	_, events, err := feed.Events(t.Context(), FeedQuery{ContestID: "c", Limit: 1})
	require.NoError(t, err)
	require.Empty(t, events)
	_, _, err = feed.Events(t.Context(), FeedQuery{ContestID: "c", Limit: 1, Wait: time.Minute})
	require.Equal(t, ranking.Busy, ranking.KindOf(err))
}

package service

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestAtTheLimitOfWaitersTheFeedServesWhoeverDoesNotWait(t *testing.T) {
	s := newService(t)
	_, _, err := s.EnsureContest(t.Context(), "c", ranking.Patch{})
	require.NoError(t, err)
	s.feedWaiters.Store(maxFeedWaiters)

	_, events, err := s.Events(t.Context(), FeedQuery{ContestID: "c", Limit: 1})
	require.NoError(t, err)
	require.Empty(t, events)
	_, _, err = s.Events(t.Context(), FeedQuery{ContestID: "c", Limit: 1, Wait: time.Minute})
	require.Equal(t, ranking.Busy, ranking.KindOf(err))
}

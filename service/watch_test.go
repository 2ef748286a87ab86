package service

import (
	"iter"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestThePublicCannotUseUpTheStreamsOfKeyedCallers(t *testing.T) {
	s := newService(t)
	_, _, err := s.EnsureContest(t.Context(), "c", ranking.Patch{})
	require.NoError(t, err)
	watch := func(trusted bool, offset int64) error {
		next, stop := iter.Pull2(s.Watch(t.Context(), BoardQuery{ContestID: "c", Trusted: trusted}, ranking.Window{Limit: 1, Offset: offset}))
		t.Cleanup(stop)
		_, err, _ := next()
		return err
	}
	for offset := range int64(maxTopics) {
		require.NoError(t, watch(false, offset))
	}
	require.Equal(t, ranking.Busy, ranking.KindOf(watch(false, maxTopics)))
	require.NoError(t, watch(true, 0))
}

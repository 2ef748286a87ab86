package live

import (
	"iter"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/storetest"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

func TestThePublicCannotUseUpTheStreamsOfKeyedCallers(t *testing.T) {
	db, st := storetest.Open(t, nil)
	storetest.Create(t, db, nil)
	s := NewStreams(st, read.New(st, partition.NewRouter(st), nil, db.Memory, profiles.New(db, st), nil))
	watch := func(trusted bool, offset int64) error {
		next, stop := iter.Pull2(s.Watch(t.Context(), read.Query{ContestID: "c", Trusted: trusted}, ranking.Window{Limit: 1, Offset: offset}))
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

package read

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/storetest"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
)

// keptIn counts a cache's entries, once it has evicted what is over its limit.
func keptIn[K comparable, V any](cache limit.Cache[K, V]) int {
	otter := cache.(interface {
		CleanUp()
		EstimatedSize() int
	})
	otter.CleanUp()
	return otter.EstimatedSize()
}

// Each thing that these tests offer a cache would take over a megabyte, if they did not share it.
const offered, megabytesAllowed = 200, 40

func TestTheTasksOfAContestCountWhereverItIsKept(t *testing.T) {
	t.Parallel()
	tasks := make([]string, 70)
	for i := range tasks {
		tasks[i] = fmt.Sprintf(`{"id":"t%d","values":[%s1]}`, i, strings.Repeat("1,", 999))
	}
	large, err := ranking.FirstPartition("c", ranking.Patch{"tasks": []byte("[" + strings.Join(tasks, ",") + "]")}, 0)
	require.NoError(t, err)
	tops := newRecentTops()
	for i := range offered {
		p := *large
		p.ID = fmt.Sprint(i)
		tops.keep(Query{ContestID: p.ID}, &top{partition: &p})
	}
	require.Less(t, keptIn(tops.Cache), megabytesAllowed)
}

func TestThePagesOfATopCountTowardsItsWeight(t *testing.T) {
	t.Parallel()
	db, st := storetest.Open(t, nil)
	p := storetest.Create(t, db, nil)
	r := New(st, partition.NewRouter(st), nil, db.Memory, profiles.New(db, st), nil)
	var prefix ranking.Prefix
	var users []ranking.User
	for i := range 100 {
		id := fmt.Sprint("u", i)
		prefix.Entries = append(prefix.Entries, ranking.Entry{UserID: id, Key: ranking.Key{Seq: int64(i + 1)}})
		prefix.Of++
		users = append(users, ranking.User{ID: id, Profile: ranking.Profile{AvatarURL: "https://a.test/" + strings.Repeat("x", 2000)}})
	}
	require.NoError(t, r.profiles.Save(t.Context(), users))
	for i := range offered {
		kept := &top{partition: p, board: ranking.Board{Division: fmt.Sprint(i)}, Prefix: prefix}
		r.tops.keep(Query{Filter: ranking.Filter{Division: kept.board.Division}}, kept)
		for _, limit := range []int{98, 99, 100} {
			_, err := r.pageOfTop(t.Context(), kept, "", ranking.Window{Limit: limit})
			require.NoError(t, err)
		}
		require.Less(t, keptIn(r.tops.Cache), megabytesAllowed)
	}
}

func TestNamesCountByTheirLength(t *testing.T) {
	t.Parallel()
	d := &directory{users: make([]namedUser, 1200)}
	for i := range d.users {
		d.users[i] = namedUser{strings.Repeat("i", ranking.MaxIDBytes), strings.Repeat("𝔫", ranking.MaxNameRunes)}
	}
	recent := newDirectories().recent
	for i := range offered {
		recent.Set(directoryID{boardID: boardID{partitionID: fmt.Sprint(i)}}, d)
	}
	require.Less(t, keptIn(recent), megabytesAllowed)
}

package repository

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// contestOfAMegabyte has tasks that take a little more than that.
func contestOfAMegabyte(t *testing.T) *ranking.Partition {
	tasks := make([]string, 70)
	for i := range tasks {
		tasks[i] = fmt.Sprintf(`{"id":"t%d","values":[%s1]}`, i, strings.Repeat("1,", 999))
	}
	p, err := ranking.FirstPartition("c", ranking.Patch{"tasks": []byte("[" + strings.Join(tasks, ",") + "]")}, 0)
	require.NoError(t, err)
	return p
}

func TestKnownStatesAreWeighedWithTheirTasks(t *testing.T) {
	t.Parallel()
	known, state := newKnownStates(), &knownState{partition: *contestOfAMegabyte(t)}
	for i := range 200 {
		known.Set(fmt.Sprint(i), state)
	}
	cache := known.(interface {
		CleanUp()
		EstimatedSize() int
	})
	cache.CleanUp()
	require.Less(t, cache.EstimatedSize(), 30)
}

func TestAListOfContestsReadsNoTasks(t *testing.T) {
	t.Parallel()
	db, err := OpenSQLite(t.TempDir() + "/test.db")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Migrate(t.Context())
	require.NoError(t, err)
	_, err = db.CreatePartition(t.Context(), contestOfAMegabyte(t), func(*Tx) error { return nil })
	require.NoError(t, err)

	listed, err := db.PublicContests(t.Context(), "", 1000)
	require.NoError(t, err)
	require.Len(t, listed, 1)
	require.Zero(t, len(listed[0].Tasks.All()))
}

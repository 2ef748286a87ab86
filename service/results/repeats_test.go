package results

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestRepeatsAreFoundInEveryShare(t *testing.T) {
	var repeats Repeats
	defer repeats.Close()
	line := 0
	add := func(id int, user string) {
		line++
		require.NoError(t, repeats.Add(Row{Line: line, Draft: ranking.Draft{EventID: strconv.Itoa(id), UserID: user}}))
	}
	for id := range maxIDsInMemory {
		add(id, "first")
	}
	var want, got []int
	for id := range 20 {
		add(id, "first")
		add(id, "other")
		want = append(want, line)
	}
	require.NoError(t, repeats.Find(func(e LineError) { got = append(got, e.Line) }))
	require.ElementsMatch(t, want, got)
}

package clics_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

const finalized = `{"type":"state","data":{"finalized":"2025-01-01T12:30:00Z"}}` + "\n"

func TestNoBeginningOfAFeedTakesTheBoardBack(t *testing.T) {
	feed := opening + submission("s1", "2", "0:10:00") + judgement("j1", "s1", "AC") + submission("s2", "1", "1:10:00") + judgement("j2", "s2", "AC") +
		judgement("j3", "s2", "WA") + `{"type":"teams","data":{"id":"2","name":"Foxes","hidden":true}}` + "\n" +
		`{"type":"state","data":{"thawed":"2025-01-01T13:00:00Z"}}` + "\n"
	s, lines := site.SQLite(t), strings.SplitAfter(feed, "\n")
	follow(s, feed)
	for n := 1; n < len(lines); n++ {
		require.Zero(t, follow(s, strings.Join(lines[:n], "")).Changes, n)
		require.Equal(t, "Owls 0/0/1/0", cellsOf(s, "public"), n)
	}

	follow(s, feed+judgement("j3", "s2", "")+judgement("j2", "s2", "")+`{"type":"teams","data":{"id":"2","name":"Foxes"}}`)
	require.Equal(t, "Foxes 1/10/1/0, Owls 0/0/0/1", cellsOf(s, "public"), "what the feed has repeated, it can take back")
}

func TestAFeedWithoutItsHistoryCountsOnceItIsNewer(t *testing.T) {
	s := site.SQLite(t)
	follow(s, opening+submission("s1", "2", "0:10:00")+judgement("j1", "s1", "AC")+submission("s2", "1", "0:20:00")+judgement("j2", "s2", "AC"))
	rejudged := opening + submission("s1", "2", "0:10:00") + judgement("j3", "s1", "WA")
	follow(s, rejudged+submission("s3", "2", "0:30:00"))
	require.Equal(t, "Owls 1/20/1/0, Foxes 0/0/1/1", cellsOf(s, "public"))
	require.Zero(t, follow(s, opening+finalized).Changes, "a state that comes first says nothing of the submissions")
	follow(s, rejudged+finalized)
	require.Equal(t, "Owls 0/0/0/0, Foxes 0/0/1/0", cellsOf(s, "public"), "a finalized feed voids the submissions that it lacks")

	follow(s, strings.Replace(rejudged, "10:00:00+01", "10:05:00+01", 1)+finalized)
	require.Equal(t, "Owls 0/0/0/0, Foxes 0/0/1/0", cellsOf(s, "public"))
	require.Contains(t, s.Get(site.Contest).Body, `"starts_at":"2025-01-01T09:05:00Z"`)
}

func TestAnErasedTeamDoesNotStopThePipe(t *testing.T) {
	s := site.SQLite(t)
	source, judge := io.Pipe()
	ended := make(chan error)
	go func() {
		_, err := tryToFollow(s, source)
		ended <- err
	}()
	send := func(lines, want string) {
		t.Helper()
		_, err := io.WriteString(judge, lines)
		require.NoError(t, err)
		site.Await(t, want, func() bool { return cellsOf(s, "public") == want })
	}
	send(opening+submission("s1", "2", "0:10:00")+submission("s2", "1", "0:20:00"), "Owls 0/0/0/1, Foxes 0/0/0/1")
	s.Delete("/users/2?erase=true").Expect(http.StatusNoContent)
	send(judgement("j1", "s1", "WA")+judgement("j2", "s2", "WA"), "Owls 0/0/1/0")
	send(judgement("j3", "s1", "AC")+judgement("j4", "s2", "AC"), "Owls 1/20/1/0")
	require.NoError(t, judge.Close())
	require.NoError(t, <-ended)
}

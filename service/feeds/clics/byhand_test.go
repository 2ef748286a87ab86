package clics_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestWhatAnOrganiserCorrectsStaysCorrected(t *testing.T) {
	t.Parallel()
	first := opening + run("1", "1", "0:10:00", "AC") + run("2", "2", "0:20:00", "WA")
	later := first + judgement("j", "1", "WA") + judgement("j", "1", "AC") + contestWith("T10:00", "T10:15") +
		run("3", "2", "0:30:00", "AC") + finalized
	const rejected = `{"user_id":"1","task":"a","score":0,"replaces":"clics:1:1"}`
	for name, c := range map[string]struct{ method, path, body, want string }{
		"a void":    {"PUT", site.Scores + "/clics:1:1/void", "", "Foxes 1/40/2/0, Owls 0/0/0/0"},
		"a removal": {"DELETE", site.Board + "/1", "", "Foxes 1/40/2/0, Owls 0/0/0/0"},
		"a hide":    {"PUT", site.Contest + "/hidden/1", "", "Foxes 1/40/2/0"},
		"a verdict": {"POST", site.Scores, rejected, "Foxes 1/40/2/0, Owls 0/0/1/0"},
		"a verdict whose time moves with the start": {
			"POST", site.Scores, `{"user_id":"2","task":"a","score":1,"replaces":"clics:2:1"}`,
			"Owls 1/10/1/0, Foxes 1/20/1/0",
		},
		"an erasure": {"DELETE", "/users/1?erase=true", "", "Foxes 1/40/2/0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := site.SQLite(t)
			follow(s, first)
			require.Less(t, s.Do(c.method, c.path, c.body).Status, 300)
			expectSettled(s, first)
			follow(s, later)
			require.Equal(t, c.want, cellsOf(s, "public"))
			expectSettled(s, later)
		})
	}
}

func TestAVoidThatIsUndoneGivesTheSubmissionBackToTheFeed(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	send := pipe(s)
	send(opening + run("1", "1", "0:10:00", "WA"))
	awaitCells(s, "Foxes 0/0/0/0, Owls 0/0/1/0")
	s.Put(site.Scores+"/clics:1:1/void", "").Expect(http.StatusNoContent)
	send(judgement("j", "1", "AC") + run("2", "2", "0:20:00", "WA"))
	awaitCells(s, "Owls 0/0/0/0, Foxes 0/0/1/0")
	s.Delete(site.Scores + "/clics:1:1/void").Expect(http.StatusNoContent)
	send(run("3", "2", "0:30:00", "WA"))
	awaitCells(s, "Owls 1/10/1/0, Foxes 0/0/2/0")
}

func TestAThawByHandLastsAndIsReported(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	feed := opening + run("1", "1", "1:10:00", "AC") + finalized
	require.True(t, follow(s, feed).AwaitsThaw)
	s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	require.False(t, follow(s, feed).AwaitsThaw)
	require.Equal(t, "Owls 1/70/1/0, Foxes 0/0/0/0", cellsOf(s, "public"))
	require.Regexp(t, `"frozen":"2025-01-01T10:00:00.000Z",.*"thawed":"2`, s.Get(site.Contest+"/export?format=clics").Body)
}

// The log is as an earlier release left it: voids have no reason, and a score that was replaced by hand was restored.
func TestALogOfAnEarlierReleaseCountsNothingTwice(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	follow(s, opening)
	post := func(fields string) { s.Post(site.Scores, `{"task":"a","score":0,`+fields+`}`).Result() }
	post(`"user_id":"1","event_id":"clics:1:1","at":"2025-01-01T09:04:00Z"`)
	s.Put(site.Scores+"/clics:1:1/void", "").Expect(http.StatusNoContent)
	post(`"user_id":"1","event_id":"clics:1:2","at":"2025-01-01T09:05:00Z"`)
	post(`"user_id":"2","event_id":"clics:2:1","at":"2025-01-01T09:20:00Z"`)
	post(`"user_id":"2","replaces":"clics:2:1"`)
	post(`"user_id":"2","event_id":"clics:2:2","at":"2025-01-01T09:20:00Z"`)

	feed := opening + run("1", "1", "0:05:00", "WA") + run("2", "2", "0:20:00", "WA")
	follow(s, feed)
	require.Equal(t, "Owls 0/0/1/0, Foxes 0/0/1/0", cellsOf(s, "public"))
	follow(s, feed+judgement("j", "1", "AC"))
	require.Equal(t, "Owls 1/5/1/0, Foxes 0/0/1/0", cellsOf(s, "public"))
}

func TestTheFeedOfAnotherContestIsRefused(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	follow(s, opening+run("1", "1", "0:10:00", "AC"))
	before := stateOf(s)
	nextDay := strings.Replace(opening, "2025-01-01", "2025-01-02", 1) + run("1", "1", "0:12:00", "WA") + finalized
	_, err := tryToFollow(s, strings.NewReader(nextDay))
	require.ErrorContains(t, err, "another contest")
	require.Equal(t, before, stateOf(s))
}

func TestASealKeepsTheStartWhereItIs(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	feed := opening + run("1", "1", "0:10:00", "AC") + notice("state", `{"thawed":"2025-01-01T13:00:00Z"}`)
	follow(s, feed)
	require.Less(t, s.Put(site.Contest+"/sealed", "").Status, 300)
	expectSettled(s, feed)
	_, err := tryToFollow(s, strings.NewReader(feed+contestWith("0:10:00", "0:25:00")))
	require.ErrorContains(t, err, "unseal")
}

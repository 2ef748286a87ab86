package clics_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// In this feed the Foxes are guests who solve first. Their group comes after them, and a hidden one sorts lowest.
var withGuests = opening + notice("teams", `{"id":"2","name":"Foxes","group_ids":["guests"]}`) +
	run("1", "2", "0:10:00", "AC") + run("2", "1", "0:20:00", "AC") +
	notice("groups", `[{"id":"guests","sortorder":5},{"id":"g","sortorder":2},{"id":"j","hidden":true,"sortorder":0}]`)

const (
	foxesUnranked = "1 1 1, 0 2 1"
	owlsUnranked  = "1 2 1, 0 1 1"
	bothRanked    = "1 2 1, 2 1 1"
)

func mainGroup(id string) string {
	return contestWith(`"name"`, `"main_scoreboard_group_id":`+id+`,"name"`)
}

func TestTeamsOutsideTheMainScoreboardAreUnranked(t *testing.T) {
	t.Parallel()
	s, feed := site.SQLite(t), ""
	for _, step := range []struct{ lines, want string }{
		{withGuests, foxesUnranked},
		{notice("groups", `{"id":"guests","sortorder":1}`), owlsUnranked},
		{notice("teams", `{"id":"1","group_ids":["g","guests"]}`), bothRanked},
		{mainGroup(`"g"`), foxesUnranked},
		{mainGroup("null"), bothRanked},
		{notice("teams", `{"id":"1","group_ids":["g"]}`), owlsUnranked},
		{deletion("groups", "guests"), bothRanked},
	} {
		feed += step.lines
		follow(s, feed)
		require.Equal(t, step.want, s.Read(site.Board).Entries.String(), step.lines)
		expectSettled(s, feed)
	}
}

func TestAnOlderFeedDoesNotChangeWhoIsRanked(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	follow(s, withGuests)
	follow(s, opening+run("1", "2", "0:10:00", "AC")+run("2", "1", "0:20:00", "AC"))
	s.ExpectBoard(foxesUnranked)
}

func TestWhoIsRankedByHandStaysSoUntilThatIsUndone(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	setUnranked := func(team, value string) {
		s.Put(site.Contest+"/entrants/"+team, `{"unranked":`+value+`}`).Expect(http.StatusNoContent)
	}
	follow(s, withGuests)
	setUnranked("1", "true")
	setUnranked("2", "false")
	feed := withGuests + run("3", "1", "0:30:00", "WA")
	follow(s, feed)
	s.ExpectBoard(owlsUnranked)

	setUnranked("2", "true")
	follow(s, feed+notice("groups", `{"id":"guests","sortorder":2}`))
	s.ExpectBoard(owlsUnranked)
}

func TestTheFeedsWithGuestsGiveThemNoRankAndNoFirstSolve(t *testing.T) {
	t.Parallel()
	folder := testkit.RealData(t, "inputs")
	for _, name := range []string{"domjudge-sortorder.ndjson", "main-scoreboard-group.ndjson"} {
		feed, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		s := site.SQLite(t)
		follow(s, string(feed))
		entries := s.Read(site.Board + "?tasks=true").Entries
		require.Equal(t, "1 1 1, 0 2 1", entries.String(), name)
		require.True(t, entries[0].Tasks["a"].First, name)
		require.False(t, entries[1].Tasks["a"].First, name)
		expectSettled(s, string(feed))
	}
}

package read_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func entriesOf(client testkit.Client, user, query string) string {
	type reply struct {
		Entries []testkit.Board
	}
	var lines []string
	for _, b := range testkit.Decode[reply](client.Get("/users/" + user + "/entries?" + query).Expect(http.StatusOK)).Entries {
		lines = append(lines, fmt.Sprint(b.ContestID, " ", b.Period, " ", b.Entry.Rank, "/", b.Total))
	}
	return strings.Join(lines, ", ")
}

func TestAUsersEntriesComeInTheOrderAsked(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(wednesday)
		s.Create(`{"periods":["weekly"],"cache_size":2}`)
		s.Ladder(5)
		s.Put("/contests/secret", `{"private":true,"partitions":2}`).Expect(http.StatusCreated)
		s.Post("/contests/secret/scores", site.ScoreJSON("u4", 1)).Result()
		const query = "board=secret&board=c:week&board=c&board=c:last_week&board=none"
		const rest = "c 2025-W36 4/5, c all 4/5, c 2025-W35 0/0, none all 0/0"
		for range 3 { // The first fills the caches.
			require.Equal(t, "secret all 1/1, "+rest, entriesOf(s.Client, "u4", query))
			require.Equal(t, "secret all 0/0, "+rest, entriesOf(s.Public(), "u4", query))
		}
		require.Contains(t, s.Get("/users/nobody/entries?board=c").Body, `"total":5,"entry":null`)

		s.FreezeNow()
		s.Instance(1).Post(site.Scores, site.ScoreJSON("u4", 10)).Result()
		require.Equal(t, "c all 4/5", entriesOf(s.Public(), "u4", "board=c"))
		s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
		require.Equal(t, "c all 1/5", entriesOf(s.Public(), "u4", "board=c"))

		s.ExpectRefusals([]site.Refusal{
			{"GET", "/users/u4/entries", "", 400, "1 to 50"},
			{"GET", "/users/u4/entries?" + strings.Repeat("board=c&", 51), "", 400, "1 to 50"},
			{"GET", "/users/u4/entries?board=c&board=c:month", "", 400, `board "c:month"`},
			{"GET", "/users/u4/entries?board=c/1", "", 400, `board "c/1"`},
		})
	})
}

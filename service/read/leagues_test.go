package read_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

const leaguesOfTwo = `{"periods":["weekly"],"league_size":2,"partitions":1`

var wednesday = time.Date(2025, 9, 3, 12, 0, 0, 0, time.UTC)

func inTier(user string, score int, tier string) string {
	return fmt.Sprintf(`{"user_id":%q,"score":%d,"tier":%q}`, user, score, tier)
}

func TestAFirstScoreSeatsItsUserForThePeriod(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(wednesday)
		s.Create(leaguesOfTwo + `}`)
		s.Post(site.Scores+"/batch", site.BatchJSON([]string{
			inTier("A", 1, "gold"), inTier("B", 2, "gold"), inTier("C", 3, "gold"), inTier("D", 4, "gold-2"), site.ScoreJSON("E", 5),
		})).Results()
		require.Equal(t, "[{1 score} {2 seat}]", s.Feed("?user_id=A"))

		later := s.Instance(1).Post(site.Scores+"?rank=true&league=true", inTier("A", 2, "silver"))
		require.Contains(t, later.Body, `"period":"2025-W36","league":"2025-W36~gold~000001","tier":"gold","entry":{"rank":1,`)
		require.Contains(t, later.Body, `"previous_rank":2`)
		for _, query := range []string{"league_of=B", "league_of=B&period=week", "league=2025-W36~gold~000001"} {
			require.Equal(t, "1 A 3, 2 B 2", s.Read(site.Board+"?"+query).Entries.String(), query)
		}
		require.Equal(t, 2, s.Read(site.Board+"/B?league_of=B").Entry.Rank)
		require.Contains(t, s.Get(site.Contest+"/search?q=B&league_of=A").Body, `"rank":2`)
		require.Equal(t, []string{"2025-W36~gold~000001 2", "2025-W36~gold~000002 1"}, s.Leagues("tier=gold&limit=1"))
		require.Len(t, s.Leagues(""), 4)
		require.Equal(t, []string{"2025-W36~gold-2~000001 1 D 4"}, s.ExportByLeague("tier=gold-2"))
		csv := s.Get(site.Contest + "/export?by=league&tier=gold").Body
		require.Regexp(t, "^rank,.*,achieved_at,league,tier\n1,A,,3,0,.*,2025-W36~gold~000001,gold\n2,B,.*\n1,C,.*000002,gold\n$", csv)

		s.SetClock(wednesday.AddDate(0, 0, 7))
		s.Post(site.Scores, inTier("A", 1, "diamond")).Result()
		require.Equal(t, "diamond", s.Read(site.Board+"?league_of=A").Tier)
		require.Equal(t, "gold", s.Read(site.Board+"?league_of=A&period=last_week").Tier)
		require.Empty(t, s.Verify())
	})
}

func TestAScoreKeyLearnsNoLeagueBehindAFreeze(t *testing.T) {
	s := site.SQLite(t)
	grant, err := controller.ParseScopedKey("score:c:game")
	require.NoError(t, err)
	s.ScopedKeys = controller.Grants{grant}
	game := s.Start().With("Authorization", "Bearer game")
	s.SetClock(wednesday)
	s.Create(leaguesOfTwo + `}`)
	s.Score("A", 1)
	s.FreezeNow()
	require.Contains(t, game.Post(site.Scores+"?league=true", site.ScoreJSON("A", 1)).Body, `"league":`)
	require.NotContains(t, game.Post(site.Scores+"?league=true", site.ScoreJSON("B", 1)).Expect(http.StatusOK).Body, `"league":`)
}

func TestWhatLeaguesRefuse(t *testing.T) {
	s := site.SQLite(t)
	s.SetClock(wednesday)
	s.Create(leaguesOfTwo + `}`)
	s.Put("/contests/plain", `{"periods":["weekly"]}`).Expect(http.StatusCreated)
	s.Score("A", 1)
	s.ExpectRefusals([]site.Refusal{
		{"PUT", "/contests/x", `{"league_size":30}`, 400, "exactly one kind of period"},
		{"PUT", "/contests/x", `{"league_size":30,"periods":["daily","weekly"]}`, 400, "exactly one kind of period"},
		{"PUT", "/contests/x", `{"league_size":1,"periods":["daily"]}`, 400, "from 2 to 1000"},
		{"PATCH", site.Contest, `{"league_size":null}`, 409, "league_size is fixed"},
		{"PATCH", site.Contest, `{"time_zone":"Asia/Seoul"}`, 409, "time_zone is fixed"},
		{"PATCH", site.Contest, `{"periods":["daily"]}`, 409, "periods is fixed"},
		{"POST", site.Scores, inTier("B", 1, "a~b"), 400, "tier must be"},
		{"POST", site.Scores, inTier("B", 1, strings.Repeat("x", 101)), 400, "tier must be"},
		{"POST", site.Scores, `{"user_id":"B","score":1,"tier":{}}`, 400, "tier must be"},
		{"POST", "/contests/plain/scores", inTier("B", 1, "gold"), 400, "league_size"},
		{"POST", "/contests/plain/scores?league=true", site.ScoreJSON("B", 1), 400, "league_size"},
		{"GET", "/contests/plain/leaderboard?league_of=A", "", 400, "league_size"},
		{"GET", "/contests/plain/leagues", "", 400, "league_size"},
		{"GET", site.Board + "?league=gold", "", 400, "the id of a league"},
		{"GET", site.Board + "?league=2025-W30~~000001&period=week", "", 400, "leave period out"},
		{"GET", site.Board + "?league_of=A&period=all", "", 400, "one period"},
		{"GET", site.Board + "?league_of=A&division=KR", "", 400, "division"},
		{"GET", site.Board + "?league_of=B", "", 404, "no league"},
		{"GET", site.Contest + "/export?by=tier", "", 400, "must be league"},
		{"GET", site.Contest + "/export?by=league&format=clics", "", 400, "csv and jsonl"},
	})
	require.Equal(t, "[{1 score} {2 seat}]", s.Feed(""))
}

func TestAnExportByLeagueCutsNoLeague(t *testing.T) {
	s := site.SQLite(t)
	s.SetClock(wednesday)
	s.Create(`{"periods":["weekly"],"league_size":900,"partitions":1}`)
	for batch := range 5 {
		items := make([]string, 1000)
		for i := range items {
			items[i] = site.ScoreJSON(fmt.Sprint("u", 1000*batch+i), -1000*batch-i)
		}
		s.Post(site.Scores+"/batch", site.BatchJSON(items)).Expect(http.StatusOK)
	}
	lines := s.ExportByLeague("tasks=true")
	require.Len(t, lines, 5000)
	for i, line := range lines {
		require.Equal(t, fmt.Sprintf("2025-W36~~%06d %d u%d %d", 1+i/900, 1+i%900, i, -i), line)
	}
}

func TestADroppedPeriodTakesItsLeaguesAndSeats(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(wednesday)
		s.Create(leaguesOfTwo + `,"keep_periods":0,"tasks":[{"id":"x"}]}`)
		s.Ladder(5)
		s.Post(site.Scores, `{"user_id":"u1","score":1,"task":"x"}`).Result()
		s.Put(site.Contest+"/hidden/u2", "").Expect(http.StatusNoContent)
		s.SetClock(wednesday.AddDate(0, 0, 7))
		s.FinishJobs()
		s.ScoreAt("late", 1, wednesday.Format(time.RFC3339))
		const hiddenUsers, overall = 1, 1
		require.Equal(t, []int{0, hiddenUsers, overall, overall},
			[]int{s.Count("seats"), s.Count("board_scores"), s.Count("cells"), s.Count("task_totals")})
		require.Empty(t, s.Verify())
	})
}

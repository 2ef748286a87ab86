package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestEntrantsAreListedBeforeTheStart(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const entrants = site.Contest + "/entrants"
		s.SetClock(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
		s.Create(`{"starts_at":"2025-01-02T00:00:00Z"}`)
		s.Put("/users/7", `{"nickname":"Profile","avatar_url":"https://example.com/7.png"}`).Expect(http.StatusNoContent)
		s.Post(entrants+"/batch", `{"entrants":[{"user_id":7,"name":"Owls","listed":true},{"user_id":8,"divisions":["KR"]}]}`).Expect(http.StatusNoContent)
		s.Put(entrants+"/7", `{"divisions":["KR"],"listed":true}`).Expect(http.StatusNoContent)
		s.ExpectFeed("", "[{1 name} {2 list} {3 division} {4 division}]")
		require.JSONEq(t, `{"user_id":"7","name":"Owls","divisions":["KR"],"listed":true,"hidden":false}`, s.Get(entrants+"/7").Body)
		s.Get(entrants + "/6").Problem(http.StatusNotFound)
		cursor := testkit.Decode[testkit.Board](s.Get(entrants + "?limit=1")).NextCursor
		require.JSONEq(t, `{"entrants":[{"user_id":"8","divisions":["KR"],"listed":false,"hidden":false}]}`, s.Get(entrants+"?cursor="+cursor).Body)

		s.Patch(site.Contest, `{"operator":"icpc","starts_at":"2025-01-03T00:00:00Z"}`).Expect(http.StatusOK)
		require.Equal(t, testkit.Entries{{Rank: 1, UserID: "7", Score: "0", AchievedAt: "2025-01-03T00:00:00Z", Nickname: "Owls", AvatarURL: "https://example.com/7.png"}},
			s.Read(site.Board+"?division=KR").Entries)

		s.Put("/contests/race", `{"order":"asc"}`).Expect(http.StatusCreated)
		s.ExpectRefusals([]site.Refusal{
			{"POST", "/contests/race/entrants/batch", `{"entrants":[{"user_id":1,"name":"a","divisions":[]},{"user_id":2,"listed":true}]}`, 400, `entrants[1]: listed needs`},
			{"PUT", entrants + "/7", `{"listed":"yes"}`, 400, "listed must be true or false"},
			{"PATCH", site.Contest, `{"operator":"add","order":"asc"}`, 409, "listed entrants"},
			{"POST", site.Scores, `{"user_id":"7","pending":true}`, 400, "must have a task"},
			{"POST", site.Scores, `{"user_id":"7","task":"A","pending":true,"score":1}`, 400, "exclude each other"},
			{"GET", "/contests/race/export?format=clics", "", 400, "icpc"},
		})
		s.Delete("/users/7?erase=true").Expect(http.StatusNoContent)
		feed := fmt.Sprint(site.Contest, "/events?partition=", ranking.Partitions(s.Partitions).OfUser("7"))
		require.NotContains(t, s.Get(feed).Expect(http.StatusOK).Body+s.Get(entrants).Body, "Owls")
		s.ExpectBoard("")
		require.Empty(t, s.Verify())
	})
}

func TestTheLongestListOfTasksIsStored(t *testing.T) {
	site.Needs(t, site.TaskList)
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		tasks := make([]string, 500)
		for i := range tasks {
			tasks[i] = fmt.Sprintf(`{"id":"t%d","values":[%s1]}`, i, strings.Repeat("20,", 500))
		}
		s.Create(`{"tasks":[` + strings.Join(tasks, ",") + `]}`)
		require.EqualValues(t, "20", s.Post(site.Scores, `{"user_id":"A","task":"t499","score":1}`).Result().Entry.Score)
		s.ExpectBoard("1 A 20")
	})
}

package controller_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestBadRequestsNameTheirCauseAndChangeNothing(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"decimals":2}`)
		s.Post(site.Scores, `{"user_id":"A","score":1.5,"event_id":"e"}`).Result()
		before := s.Get("/contests").Body + s.Get(site.Board).Body
		good, long := site.ScoreJSON("B", 1), strings.Repeat("x", 129)
		post := func(body, mentions string) site.Refusal {
			return site.Refusal{"POST", site.Scores, body, 400, mentions}
		}
		s.ExpectRefusals([]site.Refusal{
			post(``, "JSON object"),
			post(`null`, "JSON object"),
			post(`[`+good+`]`, "JSON object"),
			post(`{"user_id":"B","score":1`, "not valid JSON"),
			post(good+good, "not valid JSON"),
			post(`{"user_id":"B","score":1,"score":2}`, "duplicate"),
			post("{\"user_id\":\"\xff\",\"score\":1}", "UTF-8"),
			post(`{"user_id":"\ud800","score":1}`, "user_id"),
			post(`{"user_id":"B","Score":1}`, "Score"),
			post(`{"score":1}`, "user_id is required"),
			post(`{"user_id":"B"}`, "score is required"),
			post(`{"user_id":"","score":1}`, "user_id"),
			post(`{"user_id":"`+long+`","score":1}`, "128"),
			post(`{"user_id":"a\nb","score":1}`, "control"),
			post(`{"user_id":1.5,"score":1}`, "user_id"),
			post(`{"user_id":["B"],"score":1}`, "user_id"),
			post(`{"user_id":"B","score":true}`, "score"),
			post(`{"user_id":"B","score":"NaN"}`, "score"),
			post(`{"user_id":"B","score":0.001}`, "decimal places"),
			post(`{"user_id":"B","score":0.30000000000000004}`, "more decimal places than the contest keeps"),
			post(`{"user_id":"B","score":1,"penalty":0.30000000000000004}`, "penalty must be a whole number"),
			post(`{"user_id":"B","score":1e13}`, "15 digits"),
			post(`{"user_id":"B","score":1e999999999}`, "15 digits"),
			post(`{"user_id":"B","score":1,"penalty":0.5}`, "penalty"),
			post(`{"user_id":"B","score":1,"event_id":""}`, "event_id"),
			post(`{"user_id":"B","score":1,"at":"yesterday"}`, "RFC 3339"),
			post(`{"user_id":"B","score":1,"at":"2999-01-01T00:00:00Z"}`, "ahead"),
			{"POST", site.Scores, `{"user_id":"A","score":2,"event_id":"e"}`, 409, "score"},
			{"POST", site.Scores, `{"user_id":"` + s.UserBeside("A") + `","score":1.5,"event_id":"e"}`, 409, "user_id"},
			{"POST", site.Scores, `{"user_id":"A","score":1.5,"event_id":"e","at":"2025-01-01T00:00:00Z"}`, 409, "at"},
			{"POST", site.Scores, `{"user_id":"` + strings.Repeat("x", 1<<20) + `"}`, 413, "1 MiB"},
			{"POST", "/contests/nope/scores", good, 404, "nope"},
			{"POST", site.Scores + "/batch", `{}`, 400, "scores"},
			{"POST", site.Scores + "/batch", `{"scores":{}}`, 400, "scores must be an array"},
			{"POST", site.Scores + "/batch", site.BatchJSON([]string{good, `{"score":1}`}), 400, "scores[1]: user_id"},
			{"POST", site.Scores + "/batch", site.BatchJSON([]string{good, `{"user_id":"B","score":0.001}`}), 400, "scores[1]: score"},
			{"POST", site.Scores + "/batch", site.BatchJSON(slices.Repeat([]string{good}, 1001)), 400, "1000"},
			{"POST", site.Scores + "/batch", site.BatchJSON([]string{good, `{"user_id":"B","scor":1}`}), 400, "scores[1]: scor "},
			{"PUT", "/contests/-x", `{}`, 400, "contest_id"},
			{"PUT", "/contests/new", `{"order":"up"}`, 400, "order"},
			{"PUT", "/contests/new", `{"decimals":"2"}`, 400, "decimals"},
			{"PUT", "/contests/new", `{"cache_size":-1}`, 400, "cache_size"},
			{"PUT", "/contests/new", `{"Title":"x"}`, 400, "Title"},
			{"PUT", "/contests/new", `{"title":"` + strings.Repeat("é", 201) + `"}`, 400, "200"},
			{"PUT", site.Contest, `{"decimals":1}`, 409, "decimals"},
			{"PATCH", site.Contest, `{"title":"x","operator":"best"}`, 409, "operator"},
			{"PATCH", site.Contest, `{"decimals":null}`, 409, "decimals"},
			{"PATCH", "/contests/nope", `{}`, 404, "nope"},
			{"DELETE", "/contests/nope", ``, 404, "nope"},
			{"PUT", "/users/A", `{"avatar_url":"javascript:alert(1)"}`, 400, "avatar_url"},
			{"PUT", "/users/A", `{"nickname":5}`, 400, "nickname"},
			{"POST", "/users/batch", `{"users":[{"user_id":"A","nickname":"x"},{"user_id":"B","avatar_url":"x"}]}`, 400, "users[1]"},
			{"GET", "/users/A", ``, 404, "profile"},
			{"GET", site.Board + "?limit=0", ``, 400, "limit"},
			{"GET", site.Board + "?limit=1001", ``, 400, "limit"},
			{"GET", site.Board + "?limit=1&limit=2", ``, 400, "once"},
			{"GET", site.Board + "?offset=-1", ``, 400, "offset"},
			{"GET", site.Board + "/A?around=51", ``, 400, "around"},
			{"GET", site.Board + "/A?source=scan", ``, 400, "source"},
			{"GET", site.Board + "?" + strings.Repeat("user_id=A&", 201), ``, 400, "200"},
			{"POST", site.Scores + "?rank=please", good, 400, "rank"},
			{"PUT", "/contests/new", `{"ties":"dense"}`, 400, "ties"},
			{"GET", site.Board + "?cursor=abc", ``, 400, "cursor"},
			{"GET", site.Board + "?fresh=maybe", ``, 400, "fresh"},
			{"GET", site.Board + "?source=disk", ``, 400, "source"},
			{"GET", "/contests/nope/leaderboard", ``, 404, "nope"},
			{"GET", "/nowhere", ``, 404, "route"},
			{"POST", site.Board, `{}`, 405, "GET"},
		})
		require.Equal(t, before, s.Get("/contests").Body+s.Get(site.Board+"?fresh=true&unknown=1").Body)
		s.ExpectFeed("", "[{1 score}]")
	})
}

// Each body is broken just after item 1,001, so a server that decoded any
// further would complain of that instead.
func TestALongListIsRefusedWithoutDecodingTheRest(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	items := func(item string) string { return strings.Repeat(item+",", 1001) + "!" }
	var fields strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&fields, `"f%d":0,`, i)
	}
	s.ExpectRefusals([]site.Refusal{
		{"POST", site.Scores + "/batch", `{"scores":[` + items(`{}`), 400, "scores has more than 1000 items"},
		{"POST", "/users/batch", `{"users":[` + items(`{}`), 400, "users has more than 1000 items"},
		{"PUT", site.Contest + "/entrants/A", `{"divisions":[` + items(`1`), 400, "divisions has more than 1000 items"},
		{"PATCH", site.Contest, `{"sources":[` + items(`{}`), 400, "sources has more than 1000 items"},
		{"PUT", "/contests/new", `{"periods":[` + items(`"daily"`), 400, "periods has more than 1000 items"},
		{"PATCH", site.Contest, `{` + fields.String() + "!", 400, "the body has more than 1000 items"},
		{"POST", site.Scores + "/batch", `{"scores":[{"task":{` + fields.String() + "!", 400, "scores[0]: task has more than 1000 items"},
	})
	require.Equal(t, "batch_too_large", s.Post(site.Scores+"/batch", `{"scores":[`+items(`{}`)).Problem(400).Code)
	require.Len(t, s.Post(site.Scores+"/batch", site.BatchJSON(slices.Repeat([]string{site.ScoreJSON("A", 1)}, 1000))).Results(), 1000)
}

// The routes come from the router, so that a new one cannot be left open.
func TestEveryRouteThatWritesNeedsAnAPIKey(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("c", 1)
	writes := 0
	for _, route := range s.Router.Routes() {
		if route.Method == http.MethodGet || route.Method == http.MethodHead {
			continue
		}
		writes++
		path := strings.NewReplacer(":id", "c", ":user_id", "c", ":seq", "1").Replace(route.Path)
		for _, authorization := range []string{"", "Bearer", "Bearer " + site.ReadKey, "Bearer wrong", "Basic " + testkit.APIKey, testkit.APIKey} {
			reply := s.With("Authorization", authorization).Do(route.Method, path+"?key="+testkit.APIKey, `{}`)
			reply.Problem(http.StatusUnauthorized)
			require.Equal(t, "Bearer", reply.Header.Get("WWW-Authenticate"))
		}
	}
	require.Greater(t, writes, 5)
	s.ExpectBoard("1 c 1")
	s.With("Authorization", "bearer an-older-key").Post(site.Scores, site.ScoreJSON("c", 1)).Result()
}

func TestSourceNeedsCompareAndSomeSourcesNeedRedis(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	for _, source := range []string{"miss", "zset", "cache"} {
		require.Contains(t, s.Get(site.Board+"?source="+source).Problem(400).Detail, "Redis")
	}
	plain := httptest.NewServer(controller.New(controller.Config{Service: s.Instance(0).Service, Log: s.Log}))
	defer plain.Close()
	require.Contains(t, testkit.NewClient(t, plain.URL).Get(site.Board+"?source=index").Problem(400).Detail, "--compare")
}

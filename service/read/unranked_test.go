package read_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func unrank(s *site.Site, users ...string) {
	for _, user := range users {
		require.Less(s.T, s.Put(site.Contest+"/entrants/"+s.InOneLog(user), `{"unranked":true}`).Status, 300)
	}
}

func TestTopPercentCountsOnlyTheRankedOnEveryPath(t *testing.T) {
	s := site.Deep(t)
	for _, c := range []struct {
		settings   string
		partitions int
	}{
		{`{"cache_size":2}`, 1}, {`{"cache_size":4}`, 3}, {`{"cache_size":5}`, 1}, {`{"cache_size":"all"}`, 1},
		{`{"cache_size":"all"}`, 3},
	} {
		s.Partitions = c.partitions
		s.Create(c.settings)
		s.Ladder(10)
		s.ExpectCached(site.Board + "/u1")
		require.EqualValues(t, "20", s.Read(site.Board+"/u2").TopPercent)
		for _, user := range []string{"u1", "u9"} {
			require.Less(t, s.Put(site.Contest+"/entrants/"+user, `{"unranked":true}`).Status, 300)
		}

		queries := []string{"", "?around=2", "?fresh=true", "?tasks=true", "?source=count", "?source=ranges"}
		if c.partitions == 1 {
			queries = append(queries, "?as_of=2999-01-01T00:00:00Z")
		}
		for i, query := range queries {
			for user, want := range map[string]string{"u2": "12.5", "u10": "100", "u1": "null"} {
				body := s.Instance(i).Get(site.Board + "/" + user + query).Expect(http.StatusOK).Body
				require.Regexp(t, `"total":10,.*"top_percent":`+want+`[,}]`, body, "%v %s", c, query)
			}
		}
		if c.settings == `{"cache_size":"all"}` {
			s.ExpectCached(site.Board + "/u10")
		}
		require.Less(t, s.Delete(site.Contest).Status, 300)
		s.FinishJobs()
	}
}

func TestALeadersRankComesFromATopThatReachesTheUnranked(t *testing.T) {
	s := site.TopThree(t)
	unrank(s, "u3", "u4", "u5")
	path := s.InOneLog(site.Board + "/u1")
	s.ExpectCached(path)
	require.EqualValues(t, "50", s.Read(path).TopPercent)
}

func TestEveryReadAgreesOnLongAndUnrankedKeys(t *testing.T) {
	s := site.Deep(t)
	s.Create(`{"order":"asc","ties":"shared","cache_size":"all","min_tasks":2,
		"tiebreaks":[{"name":"wins"},{"name":"score","by":"countback"}]}`)
	var scores []string
	for i := range 30 {
		const score = `{"user_id":"u%d","task":"R%d","score":%d,"tiebreaks":{"wins":%d}}`
		scores = append(scores, fmt.Sprintf(score, i%16, i/16, 1+i%3*1000, i%2))
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(scores)).Results()
	s.Put(site.Contest+"/entrants/u3", `{"unranked":true}`).Expect(http.StatusNoContent)

	whole := s.StartWithoutRedis().Get(site.Board).Board().Entries
	require.Equal(t, "0 u3 1002, 0 u15 1, 0 u14 2001", whole[13:].String())
	s.ExpectCached(site.Board + "?offset=12")
	for _, source := range []string{"", "scan", "index", "zset", "miss"} {
		require.Equal(t, whole, s.WholeBoard(site.Board+"?limit=3&source="+source), source)
	}
	require.Equal(t, whole, s.Get(site.Contest+"/search?q=u&limit=50").Board().Entries)
	require.Equal(t, whole[11:], s.Read(site.Board+"/u3?around=2").Neighbors)
	require.Equal(t, whole[12:15], s.WholeBoard(site.Board+"?limit=1&user_id=u15&user_id=u3&user_id="+whole[12].UserID))
	require.Regexp(t, `"score":1002,`, s.Get(site.Contest+"/history?user_id=u3").Body)
	require.Empty(t, s.Verify())

	s.Alter("UPDATE scores SET score = 0 WHERE user_id = 'u3'")
	require.Contains(t, s.Rebuild(), `"u3"`)
	require.Empty(t, s.Verify())
	require.Equal(t, whole, s.WholeBoard(site.Board+"?limit=3"))
}

func TestAFreezeHidesWhoHasSinceReachedMinTasks(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"min_tasks":2,"show_pending":true,"freeze_at":"2025-01-02T00:00:00Z","tiebreaks":[{"name":"wins"}]}`)
	post := func(user, task, day string) {
		const score = `{"user_id":%q,"task":%q,"score":1,"at":"2025-01-%sT00:00:00Z","tiebreaks":{"wins":1}}`
		s.Post(site.Scores, fmt.Sprintf(score, user, task, day)).Result()
	}
	post("A", "x", "01")
	post("A", "y", "01")
	post("B", "x", "01")
	public := func() string {
		return s.Public().Get(site.Board+"/A?around=1").Body + s.Public().Get(site.Contest+"/export").Body
	}
	before := public()
	post("B", "y", "03")
	for _, isUnranked := range []string{"true", "false"} {
		s.Put(site.Contest+"/entrants/B", `{"unranked":`+isUnranked+`}`).Expect(http.StatusNoContent)
	}
	require.Equal(t, before, public())
	require.EqualValues(t, "100", s.Public().Get(site.Board+"/A").Board().TopPercent)
	require.EqualValues(t, "50", s.Get(site.Board+"/A?view=live").Board().TopPercent)
}

func TestARefusalDoesNotMeasureAnEntryThatItsSenderMayNotSee(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"private":true,"tiebreaks":[{"name":"score","by":"countback"}]}`)
	s.Post(site.Scores, `{"user_id":"busy","task":"secret","score":123456789}`).Result()
	submit := func(user string, tasks int, step int64) error {
		request := ranking.Request{Public: true}
		for i := range tasks {
			request.Drafts = append(request.Drafts, ranking.Draft{
				Kind: ranking.KindScore, UserID: user, Task: fmt.Sprint(i), EventID: fmt.Sprint(i),
				Score: ranking.Decimal{Units: step * int64(i)},
			})
		}
		_, err := s.Instance(0).Service.Writer.Submit(t.Context(), "c", request)
		return err
	}
	for _, user := range []string{"busy", "idle"} {
		require.ErrorContains(t, submit(user, 33, 1), "smaller batches")
		require.ErrorContains(t, submit(user, 30, 123_456_789_011), "smaller batches")
	}
	require.NoError(t, submit("busy", 32, 1))
}

package read_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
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

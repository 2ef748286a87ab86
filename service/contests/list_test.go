package contests_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func listed(s *site.Site) string {
	type list struct {
		Contests []struct {
			ID string `json:"contest_id"`
		}
	}
	return fmt.Sprint(testkit.Decode[list](s.Public().Get("/contests").Expect(http.StatusOK)).Contests)
}

func TestTheListOfContestsFollowsTheirPrivacy(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"title":"\"private\":true"}`)
		s.Put("/contests/d", `{"private":true}`).Expect(http.StatusCreated)
		require.Equal(t, "[{c}]", listed(s))
		s.Patch("/contests/d", `{"private":false}`).Expect(http.StatusOK)
		require.Equal(t, "[{c} {d}]", listed(s))
		s.Patch(site.Contest, `{"private":true}`).Expect(http.StatusOK)
		require.Equal(t, "[{d}]", listed(s))
		require.Regexp(t, `"contest_id":"c".*"contest_id":"d"`, s.Get("/contests?private=true").Body, "for a key")
	})
}

func TestListingContestsReadsNoPrivateOne(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	s.CreateMany("a", 50, `{"private":true}`)
	s.Create(`{}`)
	rows := s.CostOf(func() { require.Equal(t, "[{c}]", listed(s)) }).Rows
	require.True(t, 1 <= rows && rows < 5+s.Partitions, "%d rows", rows)
}

func TestTheListCanBeSearched(t *testing.T) {
	s := site.SQLite(t)
	for id, settings := range map[string]string{"a": `{"title":"Café Cup"}`, "b": `{}`, "cafe-2": `{}`, "d": `{"title":"cafe","private":true}`} {
		s.Put("/contests/"+id, settings).Expect(201)
	}
	require.Regexp(t, `^{"contests":\[{"contest_id":"a",[^{]*,"next_cursor":"Yg"}`, s.Get("/contests?q=CAFE&limit=1").Body)
	require.Regexp(t, `^{"contests":\[{"contest_id":"cafe-2",[^{]*}]}`, s.Get("/contests?q=CAFE&limit=1&cursor=Yg").Body)
}

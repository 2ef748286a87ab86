package read_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestReadsWithinTheCachedTopAreHits(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	s.LadderInOneLog(60)
	s.Get(site.Board)
	lastAround := "/u46?around=4"
	if s.Partitions > 1 {
		lastAround = "/u45?around=4" // The merge needs one more on each side.
	}
	for path, want := range map[string]string{
		"/u50": "hit", lastAround: "hit", "?offset=40&limit=10": "hit", "?user_id=u1&user_id=u50": "hit",
		"/u51": "bypass", "/u47?around=4": "bypass", "?offset=41&limit=10": "bypass", "?user_id=u1&user_id=u51": "bypass",
	} {
		require.Equal(t, want, s.Get(site.Board+s.InOneLog(path)).Expect(http.StatusOK).Header.Get("X-Cache"), path)
	}
}

func TestRemovingTheLeaderBringsInThe51st(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Ladder(51)
		s.Read(site.Board)
		s.Delete(site.Board + "/u1").Expect(http.StatusNoContent)
		page := s.Read(site.Board)
		require.Equal(t, "50 u51 1", page.Entries[49:].String())
		require.Equal(t, 50, page.Total)
		require.Empty(t, page.NextCursor)
		require.EqualValues(t, "3", s.Score("u1", 3).Entry.Score, "a removed user starts from nothing")
	})
}

func TestAFallenLeaderMakesWayForThe51st(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"operator":"set"}`)
		s.Ladder(60)
		s.Read(site.Board)
		s.Score("u1", 0)
		require.Equal(t, "50 u51 10", s.Read(site.Board).Entries[49:].String())
		require.Equal(t, "60 u1 0", s.Read(site.Board+"/u1?around=0").Neighbors.String())
	})
}

func TestAProfileReachesTheCachedBoardOfAnotherInstance(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	s.Score("A", 1)
	waitFor := func(nickname string) {
		site.Await(t, "the nickname "+nickname, func() bool { return s.Instance(1).Get(site.Board).Board().Entries[0].Nickname == nickname })
	}
	waitFor("")
	s.Put("/users/A", `{"nickname":"Ann"}`).Expect(http.StatusNoContent)
	require.JSONEq(t, `{"user_id":"A","nickname":"Ann"}`, s.Instance(1).Get("/users/A").Body)
	waitFor("Ann")
	s.Delete("/users/A").Expect(http.StatusNoContent)
	waitFor("")
}

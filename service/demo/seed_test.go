package demo_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// seededUsers takes several chunks.
const seededUsers = 7600

func seedingSites(t *testing.T, test func(*testing.T, *site.Site)) {
	for name, start := range map[string]func(*testing.T) *site.Site{"mysql+redis": site.Cached, "sqlite": site.SQLite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			s.Instance(0).DB.Shape = ranges.DefaultShape
			test(t, s)
		})
	}
}

func TestSeedGivesTheSameBoardInOneGoAsWhenResumed(t *testing.T) {
	seedingSites(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.ExpectBoard("") // so that the cache has to follow
		s.Seed("c", seededUsers)
		require.Equal(t, seededUsers, s.Read(site.Board).Total)
		require.Empty(t, s.Verify())

		s.Seed("resumed", 100)
		s.Seed("resumed", seededUsers)
		require.Equal(t, s.Get(site.Contest+"/export").Body, s.Get("/contests/resumed/export").Body)
	})
}

func TestAScoreCanBePostedDuringASeed(t *testing.T) {
	seedingSites(t, func(t *testing.T, s *site.Site) {
		var writer sync.WaitGroup
		done := 0
		require.NoError(t, s.Instance(0).Service.Seeder.Seed(t.Context(), "c", seededUsers, func(users int) {
			if done += users; done == users {
				writer.Go(func() {
					reply, err := s.Instance(1).Try(http.MethodPost, site.Scores, site.ScoreJSON("A", 1_000_000))
					assert.NoError(t, err)
					assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
				})
			}
		}))
		writer.Wait()
		page := s.Read(site.Board + "?limit=1")
		require.Equal(t, "1 A 1000000", page.Entries.String())
		require.Equal(t, []int{seededUsers, seededUsers + 1, seededUsers + 1}, []int{done, page.Total, s.Count("events")})
		require.Empty(t, s.Verify())
	})
}

func TestSeedFailsIfItsContestIsRecreated(t *testing.T) {
	// Of eight partitions, three take their chunks at once, and the other five after the contest is made again.
	for partitions, atOnce := range map[int]int{1: 1, 8: 3} {
		s := site.SQLite(t)
		s.Partitions = partitions
		s.Instance(0).DB.Shape = ranges.DefaultShape
		s.Create(`{}`)
		remake := sync.OnceFunc(func() {
			site.Await(t, "the first chunks", func() bool { return s.Count("(SELECT DISTINCT contest_id FROM events)") == atOnce })
			s.Delete(site.Contest).Expect(http.StatusNoContent)
			s.FinishJobs()
			s.Create(`{}`)
		})
		err := s.Instance(0).Service.Seeder.Seed(t.Context(), "c", 2600, func(int) { remake() })
		require.ErrorContains(t, err, "deleted and made again", "%d partitions", partitions)
	}
}

package demo_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// seededUsers needs more chunks than the seed keeps in flight at once.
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
		if s.Partitions <= 1 {
			require.Contains(t, s.Get("/metrics").Body, "leaderboard_write_batch_events_sum 0\n", "an empty contest needs no queue")
		}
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

// A writer holds the contest's lock and seq 1, so the seed's first chunk waits.
// If a later chunk stored its users meanwhile, the writer could deadlock with it.
func TestSeedTakesNoRowThatAWriterMayNeed(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	var seed sync.WaitGroup
	defer seed.Wait()
	tries := 0
	_, err := s.Instance(1).DB.Write(t.Context(), s.PartitionOf("c", "u2501"), func(tx *repository.Tx) error {
		tries++
		request := ranking.Request{Drafts: []ranking.Draft{{Kind: ranking.KindScore, UserID: "u2501"}}}
		ledger, err := ranking.OpenLedger(tx.Partition, 1, tx, []ranking.Request{request})
		require.NoError(t, err)
		_, err = ledger.Apply(request)
		require.NoError(t, err)
		require.NoError(t, tx.Append(ledger.Events()))
		seed.Go(func() { assert.NoError(t, s.Instance(0).Service.Seeder.Seed(t.Context(), "c", 2600, func(int) {})) })
		// Real time: the second chunk must do nothing for this long, and doing nothing gives no signal.
		time.Sleep(time.Second)
		return tx.Revise(ledger.Updates())
	})
	require.NoError(t, err)
	require.Equal(t, 1, tries)
	seed.Wait()
	require.Equal(t, 2600, s.Read(site.Board).Total)
	require.Empty(t, s.Verify())
}

func TestSeedOverlapsAgainAfterAChangeOfSettings(t *testing.T) {
	s := site.SQLite(t)
	s.Instance(0).DB.Shape = ranges.DefaultShape
	patch := sync.OnceFunc(func() { s.Patch(site.Contest, `{"title": "Renamed"}`).Expect(http.StatusOK) })
	require.NoError(t, s.Instance(0).Service.Seeder.Seed(t.Context(), "c", 5100, func(int) { patch() }))
	require.Contains(t, s.Get("/metrics").Body, "leaderboard_write_batch_events_sum 2500\n", "one chunk went through the queue")
	require.Equal(t, 5100, s.Read(site.Board).Total)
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

package controller_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// seededUsers take more chunks than can overlap.
const seededUsers = 7600

func seedingSites(t *testing.T, test func(*testing.T, *site)) {
	for name, newSite := range map[string]func(*testing.T) *site{"mysql+redis": cachedSite, "sqlite": sqliteSite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.instance(0).db.Shape = ranges.DefaultShape
			test(t, s)
		})
	}
}

func TestSeedGivesTheSameBoardInOneGoAsWhenResumed(t *testing.T) {
	seedingSites(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.expectBoard("") // so that the cache has to follow
		s.seed("c", seededUsers)
		require.Contains(t, s.Get("/metrics").Body, "leaderboard_write_batch_events_sum 0\n", "an empty contest needs no queue")
		require.Equal(t, seededUsers, s.read(board).Total)
		require.Empty(t, s.audit(false))

		s.seed("resumed", 100)
		s.seed("resumed", seededUsers)
		require.Equal(t, s.Get(contest+"/export").Body, s.Get("/contests/resumed/export").Body)
	})
}

func TestSeedMakesWayForALiveScore(t *testing.T) {
	seedingSites(t, func(t *testing.T, s *site) {
		var writer sync.WaitGroup
		done := 0
		require.NoError(t, s.instance(0).service.Seed(t.Context(), "c", seededUsers, func(users int) {
			if done += users; done == users {
				writer.Go(func() {
					reply, err := s.instance(1).Try(http.MethodPost, scores, scoreJSON("A", 1_000_000))
					assert.NoError(t, err)
					assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
				})
			}
		}))
		writer.Wait()
		page := s.read(board + "?limit=1")
		require.Equal(t, "1 A 1000000", page.Entries.String())
		require.Equal(t, []int{seededUsers, seededUsers + 1, seededUsers + 1}, []int{done, page.Total, s.count("events")})
		require.Empty(t, s.audit(false))
	})
}

// A writer has the lock and seq 1, so the first chunk waits. Were a later chunk
// to store its users meanwhile, the writer could wait for it in turn.
func TestSeedTakesNoRowThatAWriterMayNeed(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	var seed sync.WaitGroup
	defer seed.Wait()
	tries := 0
	_, err := s.instance(1).db.Write(t.Context(), "c", func(tx *repository.Tx) error {
		tries++
		request := ranking.Request{Drafts: []ranking.Draft{{Kind: ranking.KindScore, UserID: "u2501"}}}
		ledger, err := ranking.OpenLedger(tx.Contest, 1, tx, []ranking.Request{request})
		require.NoError(t, err)
		_, err = ledger.Apply(request)
		require.NoError(t, err)
		require.NoError(t, tx.Append(ledger.Events()))
		seed.Go(func() { assert.NoError(t, s.instance(0).service.Seed(t.Context(), "c", 2600, func(int) {})) })
		time.Sleep(time.Second) // for the second chunk to go wrong
		return tx.Revise(ledger.Revisions())
	})
	require.NoError(t, err)
	require.Equal(t, 1, tries)
	seed.Wait()
	require.Equal(t, 2600, s.read(board).Total)
	require.Empty(t, s.audit(false))
}

func TestSeedOverlapsAgainAfterAChangeOfSettings(t *testing.T) {
	s := sqliteSite(t)
	s.instance(0).db.Shape = ranges.DefaultShape
	patch := sync.OnceFunc(func() { s.Patch(contest, `{"title": "Renamed"}`).Expect(http.StatusOK) })
	require.NoError(t, s.instance(0).service.Seed(t.Context(), "c", 5100, func(int) { patch() }))
	require.Contains(t, s.Get("/metrics").Body, "leaderboard_write_batch_events_sum 2500\n", "one chunk went through the queue")
	require.Equal(t, 5100, s.read(board).Total)
}

func TestSeedNoticesThatItsContestWasMadeAgain(t *testing.T) {
	s := sqliteSite(t)
	s.instance(0).db.Shape = ranges.DefaultShape
	remake := sync.OnceFunc(func() {
		s.Delete(contest).Expect(http.StatusNoContent)
		s.finishJobs()
		s.create(`{}`)
	})
	err := s.instance(0).service.Seed(t.Context(), "c", 2600, func(int) { remake() })
	require.ErrorContains(t, err, "deleted and made again")
}

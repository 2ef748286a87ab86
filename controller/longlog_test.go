package controller_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// shortLog stands for the limit on the events of one user that a write replays.
const shortLog = 20

// withLongLog gives "bot" 30 scores of 1 in January and 30 in February, of
// which the first is void, and then lowers the limit. "A" has one score of 5.
func (s *site) withLongLog(settings string) {
	s.create(settings)
	items := []string{`{"user_id":"A","score":5,"at":"2025-01-10T00:00:00Z"}`}
	for i := range 60 {
		at := time.Date(2025, time.Month(1+i%2), 28-i/3, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
		items = append(items, fmt.Sprintf(`{"user_id":"bot","score":1,"task":"t%d","at":%q,"event_id":"e%d"}`, i%3, at, i))
	}
	s.Post(scores+"/batch", batchJSON(items)).Results()
	s.Put(scores+"/e0/void", "").Expect(http.StatusNoContent)
	for _, in := range s.instances {
		in.db.MaxUserReplay = shortLog
	}
}

func TestALongLogTakesNoLateScoreOrVoidButEverythingElse(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.withLongLog(`{"periods":["monthly"]}`)
		const late = `{"user_id":"bot","score":1,"at":"2025-01-01T00:00:00Z"}`
		s.expectRefusals([]refusal{
			{"POST", scores, late, 413, "events"},
			{"POST", scores + "/batch", batchJSON([]string{scoreJSON("A", 1), late}), 413, "scores[1]"},
			{"POST", scores, `{"user_id":"A","score":1,"replaces":"e1"}`, 413, "events"},
			{"PUT", scores + "/e1/void", "", 413, "events"},
			{"DELETE", contest + "/events/2/void", "", 413, "events"},
		})
		s.Put(contest+"/events/2/void", "").Expect(http.StatusNoContent) // which is void already

		expect := func(query, want string) {
			t.Helper()
			require.Equal(t, want, s.read(board+query).Entries.String())
			require.Empty(t, s.audit(false))
		}
		s.Put(contest+"/entrants/bot", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
		expect("?period=2025-01&division=KR", "1 bot 29")
		s.Put(contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.scoreAt("bot", 100, "2025-03-01T00:00:00Z")
		expect("", "1 A 5")
		s.Delete(contest + "/hidden/bot").Expect(http.StatusNoContent)
		expect("?period=2025-03&division=KR", "1 bot 100")
		expect("", "1 bot 159, 2 A 5")

		s.Patch(contest, `{"freeze_at":"2025-02-01T00:00:00Z"}`).Expect(http.StatusOK)
		s.finishJobs()
		expect("", "1 bot 29, 2 A 5")

		s.alter("UPDATE cells SET score = score + 1 WHERE user_id = 'bot'")
		require.Contains(t, s.audit(true), `user "bot" has`)
		expect("?view=public", "1 bot 29, 2 A 5")

		s.Delete(board + "/bot").Expect(http.StatusNoContent)
		expect("", "1 A 5")
	})
}

func TestALongLogIsReplayedBesideItsUsersWrites(t *testing.T) {
	s := cachedSite(t)
	s.withLongLog(`{"periods":["monthly"]}`)
	var writer sync.WaitGroup
	var done atomic.Bool
	written := 0
	writer.Go(func() {
		for ; !done.Load(); written++ {
			reply, err := s.instance(1).Try("POST", scores, scoreJSON("bot", 1))
			assert.NoError(t, err)
			assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
		}
	})
	for range 5 {
		s.Put(contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.Delete(contest + "/hidden/bot").Expect(http.StatusNoContent)
	}
	s.Patch(contest, `{"periods":["monthly","weekly"]}`).Expect(http.StatusOK)
	s.finishJobs()
	done.Store(true)
	writer.Wait()
	s.expectBoard(fmt.Sprintf("1 bot %d, 2 A 5", 59+written))
	require.Empty(t, s.audit(false))
}

// scoreOften gives a user so many scores of 1.
func (s *site) scoreOften(user string, times int) {
	for items := range slices.Chunk(slices.Repeat([]string{scoreJSON(user, 1)}, times), 1000) {
		s.Post(scores+"/batch", batchJSON(items)).Expect(http.StatusOK)
	}
}

func TestHidingDividingAndRemovingReadNoLog(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.create(`{}`)
	s.scoreOften("bot", 1000)
	rows := s.costOf(func() {
		s.Put(contest+"/entrants/bot", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
		s.Put(contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.Delete(board + "/bot").Expect(http.StatusNoContent)
	}).rows
	require.True(t, 1 <= rows && rows < 100, "%d rows", rows)
}

// commitSettings changes settings as an instance does that then dies before its sweep.
func (s *site) commitSettings(contestID string, patch ranking.Patch) {
	_, err := s.instance(0).db.Write(s.t.Context(), contestID, func(tx *repository.Tx) error {
		if _, err := tx.Contest.Configure(patch, 0); err != nil {
			return err
		}
		return tx.SaveJob(repository.JobSweep, 0, "")
	})
	require.NoError(s.t, err)
}

func TestASweepThatIsNoLongerNeededEnds(t *testing.T) {
	s := sqliteSite(t)
	s.seed("c", 2500)
	s.commitSettings("c", ranking.Patch{"freeze_at": []byte(`"2027-01-01T00:00:00Z"`), "periods": []byte(`["daily"]`)})
	s.commitSettings("c", ranking.Patch{"freeze_at": []byte(`null`), "periods": []byte(`null`)})
	more, err := s.instance(0).service.StepJobs(t.Context())
	require.NoError(t, err)
	require.False(t, more)
	require.Zero(t, s.count("jobs"))
}

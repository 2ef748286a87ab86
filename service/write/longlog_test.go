package write_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// shortLog stands for the limit on the events of one user that a write replays.
const shortLog = 20

// withLongLog gives "bot" 30 scores of 1 in January and 30 in February, of
// which the first is void, and then lowers the limit. "A" has one score of 5.
func withLongLog(s *site.Site, settings string) {
	s.Create(settings)
	items := []string{`{"user_id":"A","score":5,"at":"2025-01-10T00:00:00Z"}`}
	for i := range 60 {
		at := time.Date(2025, time.Month(1+i%2), 28-i/3, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
		items = append(items, fmt.Sprintf(`{"user_id":"bot","score":1,"task":"t%d","at":%q,"event_id":"e%d"}`, i%3, at, i))
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(items)).Results()
	s.Put(site.Scores+"/e0/void", "").Expect(http.StatusNoContent)
	for _, in := range s.Instances {
		in.DB.MaxUserReplay = shortLog
	}
}

func TestALongLogTakesLateScoresAndCorrections(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		withLongLog(s, `{"periods":["monthly"]}`)
		const late = `{"user_id":"bot","score":100,"at":"2025-01-01T00:00:00Z"}`
		other := s.UserBeside("bot")
		require.EqualValues(t, "159", s.Post(site.Scores, late).Result().Entry.Score)
		s.Post(site.Scores+"/batch", site.BatchJSON([]string{site.ScoreJSON(other, 1), late})).Results()
		s.Post(site.Scores, `{"user_id":"`+other+`","score":1,"replaces":"e1"}`).Result()
		require.Equal(t, "already_replaced", s.Post(site.Scores, `{"user_id":"bot","score":1,"replaces":"e1"}`).Problem(http.StatusConflict).Code)
		s.Put(site.Scores+"/e58/void", "").Expect(http.StatusNoContent)
		s.Put(site.Scores+"/e2/void", "").Expect(http.StatusNoContent)
		s.Delete(site.Scores + "/e0/void").Expect(http.StatusNoContent)
		s.ExpectPeriod("2025-01", "1 bot 228, 2 A 5")
		s.ExpectPeriod("2025-02", "1 bot 29, 2 "+other+" 1")
		require.Empty(t, s.Verify())
	})
}

func TestALateScoreCostsNoMoreAfterMoreEvents(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	s.Create(`{}`)
	for _, in := range s.Instances {
		in.DB.MaxUserReplay = shortLog
	}
	s.ScoreOften("guild", 1000)
	late := fmt.Sprintf(`{"user_id":"guild","score":5,"at":%q}`, time.Now().Add(-time.Minute).Format(time.RFC3339Nano))
	rows := s.CostOf(func() { require.EqualValues(t, "1005", s.Post(site.Scores, late).Result().Entry.Score) }).Rows
	require.True(t, 1 <= rows && rows < 100, "%d rows", rows)
	require.Empty(t, s.Verify())
}

func TestAUserWithALongLogIsHiddenRebuiltAndRemoved(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		withLongLog(s, `{"periods":["monthly"]}`)
		expect := func(query, want string) {
			t.Helper()
			require.Equal(t, want, s.Read(site.Board+query).Entries.String())
			require.Empty(t, s.Verify())
		}
		s.Put(site.Contest+"/entrants/bot", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
		expect("?period=2025-01&division=KR", "1 bot 29")
		s.Put(site.Contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.ScoreAt("bot", 100, "2025-03-01T00:00:00Z")
		expect("", "1 A 5")
		s.Delete(site.Contest + "/hidden/bot").Expect(http.StatusNoContent)
		expect("?period=2025-03&division=KR", "1 bot 100")
		expect("", "1 bot 159, 2 A 5")

		s.Patch(site.Contest, `{"freeze_at":"2025-02-01T00:00:00Z"}`).Expect(http.StatusOK)
		s.FinishJobs()
		expect("", "1 bot 29, 2 A 5")

		s.Alter("UPDATE cells SET score = score + 1 WHERE user_id = 'bot'")
		require.Contains(t, s.Rebuild(), `user "bot" has`)
		expect("?view=public", "1 bot 29, 2 A 5")

		s.Delete(site.Board + "/bot").Expect(http.StatusNoContent)
		expect("", "1 A 5")
	})
}

func TestALongLogIsReplayedBesideItsUsersWrites(t *testing.T) {
	s := site.Cached(t)
	withLongLog(s, `{"periods":["monthly"]}`)
	var writer sync.WaitGroup
	var done atomic.Bool
	written := 0
	writer.Go(func() {
		for ; !done.Load(); written++ {
			reply, err := s.Instance(1).Try("POST", site.Scores, site.ScoreJSON("bot", 1))
			assert.NoError(t, err)
			assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
		}
	})
	for range 5 {
		s.Put(site.Contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.Delete(site.Contest + "/hidden/bot").Expect(http.StatusNoContent)
	}
	s.Patch(site.Contest, `{"periods":["monthly","weekly"]}`).Expect(http.StatusOK)
	s.FinishJobs()
	done.Store(true)
	writer.Wait()
	s.ExpectBoard(fmt.Sprintf("1 bot %d, 2 A 5", 59+written))
	require.Empty(t, s.Verify())
}

func TestHidingRemovingAndSettingDivisionsReadNoLog(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	s.Create(`{}`)
	s.ScoreOften("bot", 1000)
	rows := s.CostOf(func() {
		s.Put(site.Contest+"/entrants/bot", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
		s.Put(site.Contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.Delete(site.Board + "/bot").Expect(http.StatusNoContent)
	}).Rows
	require.True(t, 1 <= rows && rows < 100, "%d rows", rows)
}

func TestALongLogIsReplayedUpToASeal(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		withLongLog(s, `{"periods":["monthly"]}`)
		s.Put(site.Contest+"/sealed?period=2025-01", "").Expect(http.StatusNoContent)
		s.Put(site.Contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.Put(site.Contest+"/sealed?period=2025-02", "").Expect(http.StatusNoContent)
		s.Delete(site.Contest + "/hidden/bot").Expect(http.StatusNoContent)
		s.ExpectPeriod("2025-01", "1 bot 29, 2 A 5")
		s.ExpectPeriod("2025-02", "")
		s.ExpectBoard("1 bot 59, 2 A 5")
		require.Empty(t, s.Verify())

		s.Delete(site.Contest + "/sealed?period=2025-02").Expect(http.StatusNoContent)
		s.FinishJobs()
		s.ExpectPeriod("2025-02", "1 bot 30")
	})
}

func TestACheckpointDoesNotOutliveARestore(t *testing.T) {
	s := site.Cached(t)
	withLongLog(s, `{}`)
	hideAndShow := func() {
		s.Put(site.Contest+"/hidden/bot", "").Expect(http.StatusNoContent)
		s.Delete(site.Contest + "/hidden/bot").Expect(http.StatusNoContent)
	}
	restore := s.BackUp()
	s.ScoreAt("bot", 100, "2025-02-28T00:00:00Z")
	hideAndShow()
	restore()
	hideAndShow()
	require.Equal(t, "1 bot 59, 2 A 5", s.Get(site.Board+"?fresh=true").Board().Entries.String())
}

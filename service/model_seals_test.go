package service_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/model"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestSealedBoardsAgreeWithTheModel(t *testing.T) {
	var sealsMattered atomic.Bool
	t.Cleanup(func() {
		assert.True(t, sealsMattered.Load(), "in some run, an event must have passed a sealed board by")
	})
	eachModelAndPartitioned(t, func(m *modelRun) {
		m.users, m.tasks, m.withMetadata = 8, []string{"", "A", "B"}, true
		m.periods = []string{"weekly", "seasonal"}
		m.DayStartsAt, m.FirstSeason, m.SeasonDays = 9*time.Hour, time.Date(2024, 12, 29, 0, 0, 0, 0, time.UTC), 2
		m.configure(`"periods":["weekly","seasonal"],"day_starts_at":"09:00","season":{"from":"2024-12-29","days":2},"cache_size":` + pick(m, "4", `"all"`))
		m.Put("/contests/series", `{"sources":[{"contest_id":"c","weight":1.5},{"contest_id":"c","period":"2025-W01","weight":-1}]}`).
			Expect(http.StatusCreated)
		m.changeRules()
		m.postMany(20)
		operations := []func(){
			m.post, m.post, m.post, m.consume, m.rejudge, m.void, m.void, m.hide, m.divide, m.divide, m.remove,
			m.seal, m.seal, m.seal, m.unseal, m.disqualify, m.disqualify, m.erase, m.freezeOrThaw, m.sealContestBriefly,
			m.unrank, m.unrank, m.changeRules,
		}
		for m.step = range m.steps {
			if m.step == modelSteps()/4 { // These boards are then built beside sealed ones.
				m.taskBoards, m.periods = true, append(m.periods, "daily")
				m.configure(`"task_boards":true,"periods":["weekly","seasonal","daily"]`)
			}
			pick(m, operations...)()
			m.checkPage(model.Board{}, "limit=4", 0, 4)
			m.checkSomehow(pick(m, m.boards()...))
			for _, period := range m.sealedPeriods() {
				b, unsealed := model.Board{Period: period}, m.Contest
				m.checkPage(b, "limit=4", 0, 4)
				m.checkRevision(period)
				unsealed.Sealed = nil
				if m.Standing(b, false).String() != unsealed.Standing(b, false).String() {
					sealsMattered.Store(true)
				}
			}
			if m.step%10 == 9 {
				m.checkSeries()
			}
		}
		m.checkEveryBoard()
		require.Empty(m.T, m.Verify())

		m.Alter("DELETE FROM board_scores")
		require.NotEmpty(m.T, m.Rebuild())
		m.checkEveryBoard()
	})
}

func (m *modelRun) sealedPeriods() []string { return slices.Sorted(maps.Keys(m.Sealed)) }

func (m *modelRun) somePeriod() string {
	periods := m.PeriodsOf(pick(m, m.someTime(), pick(m, m.Scores...).At))
	if period := periods[pick(m, m.periods...)]; period != "" {
		return period
	}
	return periods["weekly"] // The time is before the first season.
}

func (m *modelRun) seal() {
	period := m.somePeriod()
	reply := m.either().Put(site.Contest+"/sealed?period="+period, "")
	if slices.Contains(slices.Collect(maps.Values(m.PeriodsOf(m.Now()))), period) {
		require.Equal(m.T, "not_ended", reply.Problem(http.StatusConflict).Code)
		return
	}
	if !m.FreezeAt.IsZero() && m.FreezeAt.Before(m.Now()) && m.Sealed[period] == nil {
		require.Equal(m.T, "frozen", reply.Problem(http.StatusConflict).Code)
		m.freezeOrThaw()
		return
	}
	reply.Expect(http.StatusNoContent)
	m.Seal(period)
}

func (m *modelRun) unseal() {
	period := pick(m, append(m.sealedPeriods(), m.somePeriod())...)
	delete(m.Sealed, period)
	m.either().Delete(site.Contest + "/sealed?period=" + period).Expect(http.StatusNoContent)
	m.finishBuilds()
}

func (m *modelRun) sealContestBriefly() {
	if !m.FreezeAt.IsZero() {
		m.freezeOrThaw()
	}
	m.either().Put(site.Contest+"/sealed", "").Expect(http.StatusNoContent)
	require.Equal(m.T, "sealed", m.either().Post(site.Scores, site.ScoreJSON("u0", 1)).Problem(http.StatusConflict).Code)
	m.disqualifyFromContest()
	b := pick(m, m.boards()...)
	page := m.either().Get(site.Board + "?" + m.queryOf(b)).Board()
	require.True(m.T, page.Final)
	require.Equal(m.T, m.Standing(b, false), page.Entries)
	m.either().Delete(site.Contest + "/sealed").Expect(http.StatusNoContent)
}

// erase leaves some scores, since other operations pick one.
func (m *modelRun) erase() {
	if m.failingOver { // An erasure needs Redis.
		return
	}
	user := m.user()
	m.Erase(user)
	m.either().Delete("/users/" + user + "?erase=true").Expect(http.StatusNoContent)
	m.post()
}

// freezeOrThaw may freeze only after the end of every sealed period.
func (m *modelRun) freezeOrThaw() {
	if !m.FreezeAt.IsZero() {
		m.FreezeAt = time.Time{}
		m.configure(`"freeze_at":null`)
		return
	}
	at, cutsSealedPeriod := m.someTime().Add(pick(m, 0, 10*time.Hour, 200*time.Hour)), false
	for later := at; later.Before(m.StartsAt.AddDate(0, 1, 0)); later = later.Add(24 * time.Hour) {
		for _, period := range m.PeriodsOf(later) {
			cutsSealedPeriod = cutsSealedPeriod || m.Sealed[period] != nil
		}
	}
	reply := m.either().Patch(site.Contest, fmt.Sprintf(`{"freeze_at":%q}`, at.Format(time.RFC3339)))
	if cutsSealedPeriod {
		require.Contains(m.T, reply.Problem(http.StatusConflict).Detail, "freeze_at")
		return
	}
	reply.Expect(http.StatusOK)
	m.FreezeAt = at
	m.finishBuilds()
}

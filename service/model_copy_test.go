package service_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/model"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

func TestACopyWithMorePartitionsHasEveryBoardAndEventID(t *testing.T) {
	runCopy(t, site.SQLite, 1, 3, (*modelRun).copyInto)
	runCopy(t, site.Cached, 2, 6, (*modelRun).copyInto)
}

func (m *modelRun) copy(to string, partitions int) (finished bool, err error) {
	return m.Instance(0).Service.Copier.Copy(m.T.Context(), partition.CopyRequest{From: "c", To: to, Partitions: partitions, Progress: func(int) {}})
}

func (m *modelRun) copyInto(partitions int) {
	const wide = "/contests/wide"
	m.users, m.tasks, m.withMetadata, m.periods = 12, []string{"", "A"}, true, []string{"weekly", "daily"}
	m.configure(`"periods":["weekly","daily"]`)
	m.changeRules()
	m.postMany(20)
	m.changeRules()
	m.Post(site.Scores, scoreWithID("gone", 1, "erased")).Result()
	m.Delete("/users/gone?erase=true").Expect(http.StatusNoContent)
	for m.step = range m.steps {
		pick(m, m.post, m.post, m.post, m.rejudge, m.void, m.void, m.hide, m.divide, m.remove,
			m.seal, m.unseal, m.disqualify, m.unrank)()
		m.checkPage(model.Board{}, "limit=4", 0, 4)
		if m.step%20 == 0 {
			finished, err := m.copy("wide", partitions)
			require.True(m.T, !finished && err == nil, err)
			require.Equal(m.T, "board_building", m.Get(wide+"/leaderboard").Problem(http.StatusServiceUnavailable).Code)
			m.Public().Get(wide).Problem(http.StatusUnauthorized)
			for _, reply := range []testkit.Reply{m.Post(wide+"/scores", site.ScoreJSON("u1", 1)), m.Delete(wide + "/sealed"), m.Patch(wide, `{"private":false}`)} {
				require.Equal(m.T, "copy_unfinished", reply.Problem(http.StatusConflict).Code)
			}
		}
	}
	m.Put(site.Contest+"/sealed", "").Expect(http.StatusNoContent)
	for range 2 {
		finished, err := m.copy("wide", partitions)
		require.True(m.T, finished && err == nil, err)
	}
	m.Delete(site.Contest + "/sealed").Expect(http.StatusNoContent)
	m.Delete(wide + "/sealed").Expect(http.StatusNoContent)

	for _, b := range m.boards() {
		want, got := m.Get(site.Board+"?"+withDetails+m.queryOf(b)).Board(), m.Get(wide+"/leaderboard?"+withDetails+m.queryOf(b)).Board()
		require.Equal(m.T, want.Entries, got.Entries, "%+v", b)
		require.Equal(m.T, want.Final, got.Final, "%+v", b)
	}
	require.True(m.T, m.Post(wide+"/scores", scoreWithID("gone", 1, "erased")).Result().Duplicate)
	for _, s := range m.Scores[:20] {
		retry := m.Post(wide+"/scores", datedScoreJSON(s)).Result()
		require.True(m.T, retry.Duplicate && retry.Void == s.Void, s.ID)
	}
	require.Empty(m.T, m.Audit("wide", false))

	_, err := m.copy("wide", partitions)
	require.ErrorContains(m.T, err, "has had events since")
	_, err = m.copy("other", m.Partitions)
	require.ErrorContains(m.T, err, "a larger multiple")
	m.Put("/contests/used", fmt.Sprintf(`{"partitions":%d}`, partitions)).Expect(http.StatusCreated)
	_, err = m.copy("used", partitions)
	require.ErrorContains(m.T, err, "not an unfinished copy")
}

func TestACopyNoticesThatItsOriginalWasMadeAgain(t *testing.T) {
	s := partitioned(t, site.SQLite, `{}`)
	run := func() error {
		_, err := s.Instance(0).Service.Copier.Copy(t.Context(), partition.CopyRequest{From: "c", To: "wide", Partitions: 2, Progress: func(int) {}})
		return err
	}
	s.Score("A", 1)
	require.NoError(t, run())
	s.Delete(site.Contest).Expect(http.StatusNoContent)
	s.Create(`{}`)
	s.Ladder(2)
	require.ErrorContains(t, run(), "made again")
}

// runCopy runs the model on a contest of some partitions, which copyInto copies into more.
func runCopy(t *testing.T, newSite func(*testing.T) *site.Site, from, to int, copyInto func(*modelRun, int)) {
	start := func(t *testing.T) *site.Site {
		s := newSite(t)
		s.Partitions = from
		return s
	}
	runModel(t, fmt.Sprint(from, " to ", to), start, from, func(m *modelRun) { copyInto(m, to) })
}

package service_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/model"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// changeRules draws new rules, or now and then goes back to none. While a period is sealed it expects a refusal.
func (m *modelRun) changeRules() {
	if len(m.Sealed) > 0 {
		reply := m.either().Patch(site.Contest, fmt.Sprintf(`{"missing_tasks":%q}`, map[string]string{"zero": "last", "last": "zero"}[m.MissingTasks]))
		require.Equal(m.T, "setting_fixed", reply.Problem(http.StatusConflict).Code)
		return
	}
	m.Rules = model.RandomRules(m.random)
	if m.random.IntN(5) == 0 {
		m.Rules = model.Rules{MissingTasks: "zero"}
	}
	if m.mayDecay {
		m.BestTasks, m.MinTasks = nil, 0
		m.Tiebreaks = slices.DeleteFunc(m.Tiebreaks, func(t model.Tiebreak) bool { return t.Name == "score" })
	}
	m.configure(strings.Trim(toJSON(m.T, m.Rules), "{}"))
}

// unrank takes a user's rank away, or gives it back. Where lower wins, only the unranked may be listed.
func (m *modelRun) unrank() {
	user := fmt.Sprint("u", m.random.IntN(5))
	isUnranked := pick(m, !m.Unranked[user], !m.Unranked[user], true)
	reply := m.either().Put(site.Contest+"/entrants/"+user, fmt.Sprintf(`{"unranked":%t}`, isUnranked))
	if _, isListed := m.Listed[user]; isListed && !isUnranked && m.Order == "asc" {
		require.Contains(m.T, reply.Problem(http.StatusBadRequest).Detail, "listed")
		return
	}
	reply.Expect(http.StatusNoContent)
	m.Unranked[user] = isUnranked
}

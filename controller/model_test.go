package controller_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv"
	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// eachModel runs seeded random operations for every operator and order: on two
// instances with a cache, and on SQLite with none. Some run with a deep cache too.
func eachModel(t *testing.T, run func(*modelRun)) {
	for name, newSite := range map[string]func(*testing.T) *site{"mysql+redis": cachedSite, "sqlite": sqliteSite, "deep": deepSite} {
		for seed, rules := range []string{"add/desc", "add/asc", "best/desc", "best/asc", "set/desc", "set/asc", "icpc/desc"} {
			if name == "deep" && seed%5 != 0 {
				continue
			}
			t.Run(name+"/"+rules, func(t *testing.T) {
				t.Parallel()
				m := &modelRun{site: newSite(t), deep: name == "deep", random: rand.New(rand.NewPCG(uint64(seed), uint64(len(name))))}
				// The scores straddle a day, a week, a month and a year.
				m.naiveContest = naiveContest{
					ties: "earliest", zone: time.UTC, startsAt: time.Date(2024, 12, 28, 0, 0, 30, 0, time.UTC),
					hidden: map[string]bool{}, divisions: map[string][]string{},
				}
				m.cutOff = sync.OnceValue(func() *instance { return m.start("") })
				m.operator, m.order, _ = strings.Cut(rules, "/")
				m.create(fmt.Sprintf(`{"order":%q,"operator":%q,"starts_at":%q}`, m.order, m.operator, m.startsAt.Format(time.RFC3339)))
				run(m)
				require.Empty(t, m.audit(false))
				require.True(t, m.redis.url == "" || m.hits > 10, "the reads must test the cache, not go around it")
			})
		}
	}
}

func TestTop50AgreesWithTheModelAfterEveryWrite(t *testing.T) {
	eachModel(t, func(m *modelRun) {
		m.users, m.tasks = 80, []string{""}
		m.postMany(100)
		for m.step = range m.steps {
			if m.random.IntN(10) == 0 {
				m.remove()
			} else {
				m.post()
			}
			m.checkPage(naiveBoard{}, "", 0, 50)
		}
		require.Greater(m.t, len(m.standing(naiveBoard{}, false)), 55)
	})
}

func TestEveryBoardAgreesWithTheModel(t *testing.T) {
	eachModel(t, func(m *modelRun) {
		m.users, m.tasks = 14, []string{"", "A", "B"}
		m.configure(`"periods":["weekly"],"cache_size":6`)
		m.periods = []string{"weekly"}
		m.Put("/contests/series", `{"ties":"earliest_shared","sources":[{"contest_id":"c","weight":1.5},{"contest_id":"c","period":"2025-W01","weight":-1}]}`).
			Expect(http.StatusCreated)
		operations := []func(){m.post, m.post, m.post, m.post, m.post, m.rejudge, m.void, m.void, m.hide, m.divide, m.remove, m.reconfigure, m.reconfigure}
		for m.step = range m.steps {
			if m.step < 5 {
				m.post()
			}
			pick(m, operations...)()
			m.checkPage(naiveBoard{}, "limit=4", 0, 4)
			m.checkSomehow(pick(m, m.boards()...))
			if m.step%10 == 9 {
				m.checkSeries()
			}
		}
		for _, b := range m.boards() {
			require.Equal(m.t, m.standing(b, true), m.Get(board+"?tasks=true"+b.query()).Board().Entries, "%+v", b)
		}
	})
}

var modelSteps = testenv.Effort(90)

// steps counts the steps of a run. Under Sentinel the master dies after a third
// of them, and its replica has taken over after two thirds.
func (m *modelRun) steps(yield func(int) bool) {
	for step := 0; step < modelSteps && yield(step); step++ {
		if m.redis.killMaster != nil && step == modelSteps/3 {
			m.redis.killMaster()
		} else if m.redis.killMaster != nil && step == modelSteps*2/3 {
			for _, in := range m.instances {
				await(m.t, "the failover", func() bool { return in.Get(board+"?limit=1").Header.Get("X-Cache") == "hit" })
			}
		}
	}
}

// A modelRun does the same to a site and to a naive contest.
type modelRun struct {
	*site
	naiveContest
	random  *rand.Rand
	step    int
	users   int
	tasks   []string
	periods []string
	hits    int
	deep    bool
	cutOff  func() *instance // from Redis
}

func pick[T any](m *modelRun, from ...T) T { return from[m.random.IntN(len(from))] }

func (m *modelRun) either() *instance { return m.instance(m.random.IntN(2)) }
func (m *modelRun) user() string      { return fmt.Sprint("u", m.random.IntN(m.users)) }

// someTime moves on with the steps, but is often late and often repeats.
func (m *modelRun) someTime() time.Time {
	return m.startsAt.Add(time.Duration(max(0, m.step-pick(m, 0, 0, 0, 1, modelSteps/3))*180/modelSteps)*time.Hour + pick(m, 0, 0, 20*time.Second))
}

// someScore draws from few values, for many ties.
func (m *modelRun) someScore() *naiveScore {
	s := &naiveScore{id: fmt.Sprint("e", len(m.scores)), user: m.user(), task: pick(m, m.tasks...), score: m.random.Int64N(2), at: m.someTime()}
	if m.operator != "icpc" {
		s.score, s.penalty = m.random.Int64N(6)-2, pick[int64](m, 0, 0, 1)
	}
	m.scores = append(m.scores, s)
	return s
}

func (s *naiveScore) json(timing string) string {
	if s.task != "" {
		timing += fmt.Sprintf(`,"task":%q`, s.task)
	}
	return fmt.Sprintf(`{"user_id":%q,"score":%d,"penalty":%d,"event_id":%q,%s}`, s.user, s.score, s.penalty, s.id, timing)
}

// send posts the newest scores, and sometimes the same batch again.
func (m *modelRun) send(items []string) {
	sent := m.scores[len(m.scores)-len(items):]
	results := m.either().Post(scores+"/batch?rank=true", batchJSON(items)).Results()
	for i, r := range results {
		sent[i].seq = r.Seq
	}
	live := m.standing(naiveBoard{live: true}, false)
	for i, r := range results {
		if at := indexOf(live, sent[i].user); at >= 0 {
			require.Equal(m.t, live[at], *r.Entry, "step %d", m.step)
		} else if r.Entry != nil {
			require.True(m.t, m.hidden[sent[i].user] && r.Entry.Rank == 0)
		}
	}
	if m.random.IntN(8) == 0 {
		for i, r := range m.either().Post(scores+"/batch", batchJSON(items)).Results() {
			require.Equal(m.t, client.Result{Seq: sent[i].seq, Duplicate: true, Void: sent[i].void, Entry: r.Entry}, r)
		}
	}
}

func indexOf(entries client.Entries, user string) int {
	return slices.IndexFunc(entries, func(e client.Entry) bool { return e.UserID == user })
}

// post sometimes makes a deep cache miss a commit, which the next one finds out.
func (m *modelRun) post() {
	if m.deep && m.random.IntN(4) == 0 {
		all := m.instances
		m.instances = []*instance{m.cutOff()}
		m.postMany(1 + m.random.IntN(5))
		m.instances = all
	}
	m.postMany(1 + m.random.IntN(5))
}

func (m *modelRun) postMany(n int) {
	var items []string
	for range n {
		s := m.someScore()
		items = append(items, s.json(fmt.Sprintf(`"at":%q`, s.at.Format(time.RFC3339))))
	}
	m.send(items)
}

func (m *modelRun) rejudge() {
	var items []string
	for range 1 + m.random.IntN(3) {
		old := pick(m, m.scores[max(0, len(m.scores)-20):]...)
		s := m.someScore()
		for old.heir != nil {
			old = old.heir
		}
		old.void, old.heir, s.at, s.user = true, s, old.at, pick(m, old.user, old.user, s.user)
		if m.operator == "icpc" {
			s.task = cmp.Or(s.task, old.task)
		}
		items = append(items, s.json(fmt.Sprintf(`"replaces":%q`, old.id)))
	}
	m.send(items)
}

func putOrDelete(put bool) string {
	if put {
		return http.MethodPut
	}
	return http.MethodDelete
}

func (m *modelRun) void() {
	s := pick(m, m.scores[:min(len(m.scores), pick(m, 5, 1000))]...)
	s.void = pick(m, !s.void, !s.void, s.void)
	path := pick(m, fmt.Sprint(contest, "/events/", s.seq, "/void"), scores+"/"+s.id+"/void")
	m.either().Do(putOrDelete(s.void), path, "").Expect(http.StatusNoContent)
}

func (m *modelRun) hide() {
	user := fmt.Sprint("u", m.random.IntN(3))
	m.hidden[user] = pick(m, !m.hidden[user], !m.hidden[user], true)
	m.either().Do(putOrDelete(m.hidden[user]), contest+"/hidden/"+user, "").Expect(http.StatusNoContent)
}

func (m *modelRun) divide() {
	for range 3 {
		user := m.user()
		m.divisions[user] = pick(m, []string{}, []string{"KR"}, []string{"KR"}, []string{"a|b", "KR"})
		body, err := json.Marshal(map[string][]string{"divisions": m.divisions[user]})
		require.NoError(m.t, err)
		m.either().Put(contest+"/entrants/"+user, string(body)).Expect(http.StatusNoContent)
	}
}

func (m *modelRun) remove() {
	user := m.user()
	for _, s := range m.scores {
		s.removed = s.removed || s.user == user
	}
	m.either().Delete(board + "/" + user).Expect(http.StatusNoContent)
}

func (m *modelRun) configure(settings string) {
	m.either().Patch(contest, "{"+settings+"}").Expect(http.StatusOK)
}

func (m *modelRun) reconfigure() {
	m.ties = pick(m, "earliest", "shared", "earliest_shared")
	settings := fmt.Sprintf(`"ties":%q,"cache_size":%s,`, m.ties, pick(m, "4", "6", "6", "50", `"all"`))
	switch m.random.IntN(5) {
	case 0:
		m.periods = pick(m, []string{"weekly"}, []string{"daily", "weekly"}, []string{"weekly", "monthly", "daily"})
		m.configure(settings + `"periods":["` + strings.Join(m.periods, `","`) + `"]`)
	case 1:
		var err error
		m.zone, err = time.LoadLocation(pick(m, "UTC", "Asia/Tokyo", "America/St_Johns"))
		require.NoError(m.t, err)
		m.configure(settings + fmt.Sprintf(`"time_zone":%q`, m.zone))
	case 2:
		m.freezeAt = time.Time{}
		m.configure(settings + `"freeze_at":null`)
	default:
		m.freezeAt = m.someTime().Add(pick(m, 0, 10*time.Hour))
		m.configure(settings + fmt.Sprintf(`"freeze_at":%q`, m.freezeAt.Format(time.RFC3339)))
	}
}

// boards lists every board that has, or had, a score.
func (m *modelRun) boards() (boards []naiveBoard) {
	periods := []string{""}
	for _, s := range m.scores {
		for _, kind := range m.periods {
			periods = append(periods, m.periodsOf(s.at)[kind])
		}
	}
	slices.Sort(periods)
	for _, period := range slices.Compact(periods) {
		for _, division := range []string{"", "KR", "a|b"} {
			boards = append(boards, naiveBoard{period, division, false}, naiveBoard{period, division, true})
		}
	}
	return boards
}

func (b naiveBoard) query() string {
	query := "&period=" + b.period + "&division=" + strings.ReplaceAll(b.division, "|", "%7C")
	if b.live {
		query += "&view=live"
	}
	return query
}

func (m *modelRun) get(path string, b naiveBoard, total int) client.Board {
	reply := m.either().Get(path + b.query())
	for try := 0; m.deep && try < 5 && reply.Header.Get("X-Cache") != "hit" && !strings.Contains(path, "tasks"); try++ {
		time.Sleep(poll) // for the fill that the read began
		before := reply.Body
		reply = m.either().Get(path + b.query())
		require.Equal(m.t, before, reply.Body, "step %d", m.step)
	}
	if reply.Header.Get("X-Cache") == "hit" {
		m.hits++
	}
	require.Equal(m.t, total, reply.Board().Total, "step %d, %+v", m.step, b)
	return reply.Board()
}

func (m *modelRun) checkPage(b naiveBoard, query string, from, to int) {
	want := m.standing(b, strings.Contains(query, "tasks"))
	got := m.get(board+"?"+query, b, len(want))
	require.Equal(m.t, want[min(from, len(want)):min(to, len(want))], got.Entries, "step %d, %+v, %s", m.step, b, query)
}

func (m *modelRun) checkSomehow(b naiveBoard) {
	offset := m.random.IntN(6)
	m.checkPage(b, fmt.Sprint("limit=3&offset=", offset), offset, offset+3)
	m.checkPage(b, "tasks=true", 0, 50)
	want, user := m.standing(b, false), m.user()
	if at := indexOf(want, user); at < 0 {
		m.either().Get(board + "/" + user + "?" + b.query()).Problem(http.StatusNotFound)
	} else {
		require.Equal(m.t, want[max(0, at-2):min(len(want), at+3)], m.get(board+"/"+user+"?around=2", b, len(want)).Neighbors)
	}
}

// checkSeries wants 1.5 × the overall score − the score of one week, rounded.
func (m *modelRun) checkSeries() {
	m.finishJobs()
	want, week := map[string]string{}, m.standing(naiveBoard{period: "2025-W01"}, false)
	for _, e := range m.standing(naiveBoard{}, false) {
		score, _ := e.Score.Int64()
		halves, at := 3*score, e.AchievedAt
		if i := indexOf(week, e.UserID); i >= 0 {
			score, _ = week[i].Score.Int64()
			halves, at = halves-2*score, max(at, week[i].AchievedAt)
		}
		want[e.UserID] = fmt.Sprint(halves/2+halves%2, " ", at)
	}
	got := map[string]string{}
	for _, e := range m.either().Get("/contests/series/leaderboard").Board().Entries {
		got[e.UserID] = fmt.Sprint(e.Score, " ", e.AchievedAt)
	}
	require.Equal(m.t, want, got, "step %d", m.step)
}

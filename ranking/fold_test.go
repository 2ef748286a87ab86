package ranking

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/model"
)

var (
	contestStart = InstantOf(time.Date(2026, time.August, 17, 0, 0, 0, 0, time.UTC))
	entrantIDs   = []string{"A", "B", "C", "D"}
)

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// traffic makes random drafts that the contest must accept. The values are few,
// so that equal scores and equal times are common.
type traffic struct {
	random   *rand.Rand
	p        *Partition
	rules    model.Rules
	tasks    []string
	isLevel  bool // most scores are equal, so that tie-breaks decide
	clock    Instant
	scores   []Draft // sent so far
	lateness int     // of six scores, how many more than one are late
}

// newTraffic also makes its contest, which has daily periods and a freeze. The first few seeds give it no rules.
func newTraffic(t *testing.T, operator Operator, order Order, seed uint64) *traffic {
	random := rand.New(rand.NewPCG(seed, uint64(len(operator))<<8+uint64(len(order))))
	g := &traffic{random: random, clock: contestStart, tasks: model.TaskIDs[:3]}
	g.rules.MissingTasks = "zero"
	s := DefaultSettings()
	if seed >= 3 {
		g.rules, g.isLevel = model.RandomRules(random, string(operator)), seed%2 == 0
		g.tasks = model.TaskIDs[:2+random.IntN(len(model.TaskIDs)-1)]
		s.Ties = oneOf(random, tieRules...)
	}
	if operator != ICPC {
		s.Decimals = random.IntN(3)
	}
	s.Order, s.Periods = order, []PeriodKind{Daily}
	s.StartsAt, s.FreezeAt = &contestStart, new(contestStart.Add(30*time.Hour))

	rules, err := json.Marshal(g.rules)
	require.NoError(t, err)
	t.Logf("the rules are %s", rules)
	patch := Patch{"operator": fmt.Appendf(nil, "%q", operator)}
	require.NoError(t, json.Unmarshal(rules, &patch))
	s, err = s.With(patch)
	require.NoError(t, err)
	g.p = &Partition{Settings: s}
	return g
}

// eachContest runs a test with every operator and order.
func eachContest(t *testing.T, seeds uint64, test func(*testing.T, *traffic)) {
	for _, operator := range operators {
		for _, order := range []Order{Descending, Ascending} {
			for seed := uint64(0); seed < seeds && (order == Descending || !operator.isJudges()); seed++ {
				t.Run(fmt.Sprintf("%s/%s/seed=%d", operator, order, seed), func(t *testing.T) {
					test(t, newTraffic(t, operator, order, seed))
				})
			}
		}
	}
}

func (g *traffic) draft() Draft {
	user := oneOf(g.random, entrantIDs...)
	switch n := g.random.IntN(21); {
	case n < 12 || len(g.scores) == 0:
		return g.score(user, "")
	case n < 13:
		return oneOf(g.random, g.scores...) // a retry
	case n < 15:
		return Draft{Kind: oneOf(g.random, KindVoid, KindUnvoid), TargetID: oneOf(g.random, g.scores...).EventID}
	case n < 16:
		return g.score(user, g.scores[len(g.scores)-1].EventID) // the latest cannot have been replaced yet
	case n < 18:
		return Draft{Kind: KindDivision, UserID: user, Divisions: []string{"KR", "US"}[:g.random.IntN(3)]}
	case n < 19:
		return Draft{Kind: oneOf(g.random, KindUnrank, KindRerank), UserID: user}
	}
	return Draft{Kind: oneOf(g.random, KindHide, KindUnhide, KindUnhide, KindRemove), UserID: user}
}

func (g *traffic) score(user, replaces string) Draft {
	d := Draft{
		Kind: KindScore, UserID: user, EventID: fmt.Sprint("e", len(g.scores)), TargetID: replaces,
		Task: oneOf(g.random, g.tasks...), Score: Decimal{g.random.Int64N(4) - 1, g.p.Decimals},
		Penalty: g.random.Int64N(2),
	}
	if g.isLevel && g.random.IntN(5) > 0 {
		d.Score.Units, d.Penalty = 0, 0
	}
	if g.p.Operator.isJudges() {
		d.Task, d.Score.Units, d.Penalty = cmp.Or(d.Task, "z"), max(0, d.Score.Units), 0
	}
	if g.p.Operator == ICPC {
		d.Score.Units %= 2
	}
	values := g.rules.RandomValues(g.random)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		d.Values += Values(packValue(nil, name, Decimal{values[name], 2}.Number()))
	}
	if replaces == "" {
		g.clock = g.clock.Add(oneOf(g.random, 0, 45*time.Second, 3*time.Hour))
		var lateBy time.Duration
		if g.random.IntN(6) <= g.lateness {
			lateBy = oneOf(g.random, time.Minute, 6*time.Hour, 6*time.Hour)
		}
		d.At, d.AtGiven = max(contestStart, g.clock.Add(-lateBy)), true
	}
	g.scores = append(g.scores, d)
	return d
}

// mustFail reports whether a request ends with the void of an event that does not exist.
func mustFail(r Request) bool { return r.Drafts[len(r.Drafts)-1].TargetID == "no such event" }

// requests makes one transaction. Some of its requests end with a draft that fails.
func (g *traffic) requests() []Request {
	requests := make([]Request, 1+g.random.IntN(3))
	for i := range requests {
		r, sent := &requests[i], len(g.scores)
		for range 1 + g.random.IntN(3) {
			r.Drafts = append(r.Drafts, g.draft())
		}
		if g.random.IntN(6) == 0 {
			r.Drafts = append(r.Drafts, Draft{Kind: KindVoid, TargetID: "no such event"})
			g.scores = g.scores[:sent]
		}
	}
	return requests
}

func TestTheFoldAgreesWithANaiveModel(t *testing.T) { eachContest(t, 9, compareWithModel) }

func compareWithModel(t *testing.T, g *traffic) {
	p, m := g.p, newModelled(g.p, g.rules)
	archive := &memoryArchive{records: map[string]*Record{}}
	for range 20 {
		requests := g.requests()
		ledger, err := OpenLedger(p, g.clock, archive, requests)
		require.NoError(t, err)
		for _, r := range requests {
			applyToBoth(t, ledger, m, r)
		}
		archive.commit(ledger)
		m.check(t, archive, Overall)
		m.check(t, archive, oneOf(g.random, m.boards()...))
	}
	boards := m.boards()
	for _, b := range boards {
		m.check(t, archive, b)
	}
	for _, r := range archive.records {
		require.Subset(t, boards, slices.Collect(maps.Keys(r.Tallies)))
	}

	for i, e := range archive.log {
		require.EqualValues(t, i+1, e.Seq, "the log has no gaps")
	}
	records, err := archive.WholeRecords(entrantIDs)
	require.NoError(t, err)
	for _, r := range records {
		require.Empty(t, r.Faults(p), "a replay gives the stored record")
	}
}

func applyToBoth(t *testing.T, ledger *Ledger, m *modelled, r Request) {
	events := slices.Clone(ledger.Events())
	results, err := ledger.Apply(r)
	if mustFail(r) {
		require.Equal(t, NotFound, KindOf(err))
		require.Equal(t, events, ledger.Events())
		return
	}
	require.NoError(t, err)
	for i, d := range r.Drafts {
		first := m.find(d.EventID)
		require.Equal(t, first != nil, results[i].Duplicate)
		if first == nil {
			m.apply(d, results[i].Seq, ledger.now)
			continue
		}
		require.Equal(t, first.Seq, results[i].Seq)
		require.Equal(t, first.Void, results[i].Void)
	}
}

func TestTheScoreThatReachesMinTasksDatesTheEntry(t *testing.T) {
	p := &Partition{Settings: DefaultSettings()}
	p.BestTasks, p.MinTasks = 1, 2
	archive := longArchive{&memoryArchive{records: map[string]*Record{}}}
	for i, task := range []string{"best", "dropped but needed", "dropped"} {
		at := contestStart.Add(time.Duration(i) * time.Minute)
		d := Draft{Kind: KindScore, UserID: "A", Task: task, Score: Decimal{Units: int64(9 - i)}, At: at, AtGiven: true}
		archive.submit(t, p, at, Request{Drafts: []Draft{d}})
	}
	want := Key{Score: 9, AchievedAt: contestStart.Add(time.Minute), Seq: 2}
	require.Equal(t, want, archive.record("A").Tallies[Overall].Key)
}

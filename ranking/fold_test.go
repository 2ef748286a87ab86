package ranking

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	contestStart = InstantOf(time.Date(2026, time.August, 17, 0, 0, 0, 0, time.UTC))
	entrantIDs   = []string{"A", "B", "C"}
)

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// traffic makes random drafts that the contest must accept. The values are few,
// so that equal scores and equal times are common.
type traffic struct {
	random   *rand.Rand
	operator Operator
	clock    Instant
	scores   []Draft // sent so far
	lateness int     // of six scores, how many more than one are late
}

func (g *traffic) draft() Draft {
	user := oneOf(g.random, entrantIDs...)
	switch n := g.random.IntN(20); {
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
	}
	return Draft{Kind: oneOf(g.random, KindHide, KindUnhide, KindUnhide, KindRemove), UserID: user}
}

func (g *traffic) score(user, replaces string) Draft {
	d := Draft{
		Kind: KindScore, UserID: user, EventID: fmt.Sprint("e", len(g.scores)), TargetID: replaces,
		Task: oneOf(g.random, "", "x", "y"), Score: Decimal{Units: g.random.Int64N(4) - 1}, Penalty: g.random.Int64N(2),
	}
	if g.operator == ICPC {
		d.Task, d.Score.Units, d.Penalty = oneOf(g.random, "x", "y", "z"), oneOf[int64](g.random, 0, 0, 1), 0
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

func TestTheFoldAgreesWithANaiveModel(t *testing.T) {
	for _, rules := range []Settings{
		{Operator: Add, Order: Descending}, {Operator: Add, Order: Ascending},
		{Operator: Best, Order: Descending}, {Operator: Best, Order: Ascending},
		{Operator: Set, Order: Descending}, {Operator: ICPC, Order: Descending},
	} {
		for seed := range uint64(8) {
			t.Run(fmt.Sprintf("%s/%s/seed=%d", rules.Operator, rules.Order, seed), func(t *testing.T) {
				p := &Partition{Settings: DefaultSettings()}
				p.Operator, p.Order, p.Periods = rules.Operator, rules.Order, []PeriodKind{Daily}
				p.StartsAt, p.FreezeAt = &contestStart, new(contestStart.Add(30*time.Hour))
				compareWithModel(t, p, rand.New(rand.NewPCG(seed, 13)))
			})
		}
	}
}

func compareWithModel(t *testing.T, p *Partition, random *rand.Rand) {
	g := &traffic{random: random, operator: p.Operator, clock: contestStart}
	m := &model{settings: p.Settings, hidden: map[string]bool{}, divisions: map[string][]modelDivisions{}}
	archive := &memoryArchive{records: map[string]*Record{}}
	for transaction := range 30 {
		requests := g.requests()
		ledger, err := OpenLedger(p, g.clock, archive, requests)
		require.NoError(t, err)
		for _, r := range requests {
			applyToBoth(t, ledger, m, r)
		}
		archive.commit(ledger)

		for _, id := range entrantIDs {
			got := map[Board]Key{}
			for b, tally := range archive.record(id).Tallies {
				got[b] = tally.Key
			}
			require.Equal(t, m.keys(id), got, "user %s after transaction %d", id, transaction)
		}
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

func applyToBoth(t *testing.T, ledger *Ledger, m *model, r Request) {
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
		require.Equal(t, first.seq, results[i].Seq)
		require.Equal(t, first.void, results[i].Void)
	}
}

package service_test

import (
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/model"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
)

// disqualify takes a user off a period's boards or puts them back. Where the period is not sealed, that is mostly refused.
func (m *modelRun) disqualify() {
	d := model.Disqualification{User: fmt.Sprint("u", m.random.IntN(4)), Period: pick(m, append(m.sealedPeriods(), m.somePeriod())...)}
	isOff := pick(m, !m.Disqualified[d], !m.Disqualified[d], true)
	reply := m.either().Do(putOrDelete(isOff), site.Contest+"/disqualified/"+d.User+"?period="+d.Period, "")
	if m.Sealed[d.Period] == nil && !m.Disqualified[d] {
		require.Equal(m.T, "not_sealed", reply.Problem(http.StatusConflict).Code)
		return
	}
	reply.Expect(http.StatusNoContent)
	m.Disqualified[d] = isOff
}

// disqualifyFromContest is for a contest that is sealed.
func (m *modelRun) disqualifyFromContest() {
	d := model.Disqualification{User: fmt.Sprint("u", m.random.IntN(2))}
	m.Disqualified[d] = !m.Disqualified[d]
	m.either().Do(putOrDelete(m.Disqualified[d]), site.Contest+"/disqualified/"+d.User, "").Expect(http.StatusNoContent)
}

// A finalBoard is what a sealed period showed when it was last read.
type finalBoard struct {
	entries  string
	revision int64
}

// checkRevision expects a sealed period's revision to rise with any change of its board, and never to fall.
func (m *modelRun) checkRevision(period string) {
	page := m.either().Get(site.Board + "?" + m.queryOf(model.Board{Period: period})).Board()
	before, now := m.finalBoards[period], finalBoard{page.Entries.String(), page.Revision}
	require.GreaterOrEqual(m.T, now.revision, max(1, before.revision), "step %d, %s", m.step, period)
	if now.entries != before.entries {
		require.Greater(m.T, now.revision, before.revision, "step %d, %s", m.step, period)
	}
	m.finalBoards[period] = now
}

// consume delivers records as a queue does: some again, and some that must be refused while the rest count.
func (m *modelRun) consume() {
	var records []ingest.Score
	var fresh []*model.Score
	var want []string
	deliver := func(body, outcome string) {
		record, err := ingest.Parse(ingest.Record{Body: []byte(body)}, "c")
		require.NoError(m.T, err, body)
		records, want = append(records, record), append(want, outcome)
	}
	for range 2 + m.random.IntN(4) {
		s := m.someScore()
		at := fmt.Sprintf(`"at":%q`, s.At.Format(time.RFC3339))
		deliver(scoreJSON(s, at), "counted")
		fresh = append(fresh, s)
		switch own := fmt.Sprintf(`{"user_id":%q,"task":"A",`, s.User); m.random.IntN(8) {
		case 0:
			deliver(scoreJSON(s, at), "duplicate")
		case 1:
			deliver(own+`"score":1.5,"event_id":"fraction",`+at+`}`, "refused")
		case 2:
			deliver(own+`"score":1,"event_id":"early","at":"2020-01-01T00:00:00Z"}`, "refused")
		case 3:
			deliver(own+`"score":1,"event_id":"orphan","replaces":"nothing"}`, "refused")
		case 4:
			deliver(fmt.Sprintf(`%s"score":77,"event_id":%q,%s}`, own, s.ID, at), "refused")
		}
	}
	var got []string
	for _, outcome := range m.either().Service.Records.Count(m.T.Context(), records) {
		require.False(m.T, ingest.IsTransient(outcome.Err), "step %d: %v", m.step, outcome.Err)
		switch {
		case outcome.Err != nil:
			got = append(got, "refused")
		case outcome.Duplicate:
			got = append(got, "duplicate")
		default:
			got = append(got, "counted")
		}
	}
	require.Equal(m.T, want, got, "step %d", m.step)

	// A queue tells no seq, so the model learns each from a retry.
	items := make([]string, len(fresh))
	for i, s := range fresh {
		items[i] = datedScoreJSON(s)
	}
	for i, r := range m.either().Post(site.Scores+"/batch", site.BatchJSON(items)).Results() {
		require.True(m.T, r.Duplicate)
		fresh[i].Seq = r.Seq
	}
}

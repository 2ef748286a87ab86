package clics

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const fuzzSeed = `{"type":"contest","data":{"name":"R","start_time":"2025-01-01T10:00:00+01","duration":"2:00:00","scoreboard_freeze_duration":"1:00:00","penalty_time":"0:10:00"}}
{"type":"judgement-types","data":[{"id":"AC","solved":true},{"id":"WA","penalty":true}]}
{"type":"problems","data":{"id":"a","rgb":"#0f0"}}
{"type":"groups","data":{"id":"g","name":"N","hidden":true}}
{"type":"teams","data":{"id":"1","name":"O","group_ids":["g"]}}
{"type":"submissions","data":{"id":"4","team_id":"1","problem_id":"a","contest_time":"0:50:00","time":"2025-01-01T10:10:00Z"}}
{"type":"judgements","data":{"id":"Run-7","submission_id":"4","judgement_type_id":"AC"}}
`

// FuzzFeed takes any text through the parser and the translation. It uses no database, so that it runs fast.
func FuzzFeed(f *testing.F) {
	for _, last := range []string{
		`{"type":"state","data":{"started":"2025-01-01T09:00:00Z","frozen":"2025-01-01T10:00:00Z","ended":"2025-01-01T11:00:00Z"}}`,
		`{"type":"state","data":{"thawed":"2025-01-01T12:00:00Z","finalized":"2025-01-01T12:00:00Z"}}`,
		`{"type":"judgements","id":"x","op":"delete","data":{"id":"4"}}`,
		`{"type":"judgements","id":"Run-7","data":{"id": null}}`,
		`{"type":"judgements","data":[{"id":"j","submission_id":"4","simplified_judgement_type_id":"WA","current":false}]}`,
		`{"type":"problems","id":"a","data":null}`,
		`{"type":"teams","da`,
	} {
		f.Add([]byte(fuzzSeed + last))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		feed := newFeed()
		for i, line := range bytes.Split(text, []byte("\n")) {
			_ = feed.read(line, i+1) // A line that is refused must leave the feed fit for use.
		}
		if !feed.hasStart() {
			return
		}
		freeze := feed.freezeAt(0)
		_, err := feed.settings(freeze)
		require.NoError(t, err)
		m := &mirror{
			warn: func(string) {}, warned: map[string]bool{}, entrants: map[string]ranking.Entrant{},
			log: newContestLog(),
		}
		for _, c := range m.teamChanges(feed, true) {
			require.NoError(t, c.Check())
		}
		for i, c := range m.scoreChanges(feed, true) {
			require.True(t, c.At >= feed.start.at && c.At < feed.endsAt(), "a score lies outside the contest")
			m.log.add(ranking.Event{
				Seq: int64(i + 1), Kind: c.Kind, UserID: c.UserID, At: c.At,
				EventID: c.EventID, Task: c.Task, Score: c.Score.Units, Verdict: c.Verdict,
			})
		}
		require.Empty(t, m.scoreChanges(feed, true), "a second reading changes nothing")
		for id, s := range feed.submissions {
			frozen, made := feed.state.Frozen, s.value.Time
			score := feed.scoreOf(id)
			if score.userID != "" && freeze.isSet && frozen.isSet && made.isSet && made.at >= frozen.at {
				require.GreaterOrEqual(t, score.at, freeze.at, "a submission from after the freeze is public")
			}
		}
	})
}

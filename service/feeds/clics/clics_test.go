package clics_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service/feeds/clics"
)

func tryToFollow(s *site.Site, feed io.Reader) (clics.Summary, error) {
	return s.Instance(0).Service.CLICS.Follow(s.T.Context(), "c", feed, func(warning string) { s.T.Log(warning) })
}

func follow(s *site.Site, feed string) clics.Summary {
	s.T.Helper()
	summary, err := tryToFollow(s, strings.NewReader(feed))
	require.NoError(s.T, err)
	return summary
}

const opening = `{"type":"contest","data":{"name":"Round","start_time":"2025-01-01T10:00:00+01","duration":"2:00:00","scoreboard_freeze_duration":"1:00:00.000","penalty_time":"0:10:00"}}
{"type":"judgement-types","id":null,"data":[{"id":"AC","solved":true},{"id":"WA","penalty":true},{"id":"CE"}]}

{"type":"weather","data":7}
{"type":"problems","data":[{"id":"b","ordinal":2,"rgb":"blue"},{"id":"a","label":"A","name":"Walk","ordinal":1,"rgb":"#0f0"}]}
{"type":"groups","data":[{"id":"g","name":"North"},{"id":"j","name":"Jury","hidden":true}]}
{"type":"teams","data":[{"id":"1","name":"x","display_name":"Owls\n","group_ids":["g"]},{"id":"2","name":"Foxes"},{"id":"3","group_ids":["j"]}]}
`

func submission(id, team, contestTime string) string {
	return fmt.Sprintf(`{"type":"submissions","id":%q,"data":{"id":%[1]q,"team_id":%q,"problem_id":"a","contest_time":%q}}`+"\n", id, team, contestTime)
}

func judgement(id, submission, verdict string) string {
	return fmt.Sprintf(`{"type":"judgements","id":"line","op":"create","data":{"id":%q,"submission_id":%q,"judgement_type_id":%q}}`+"\n", id, submission, verdict)
}

// cellsOf shows the cell of problem a of each team as score/penalty/attempts/pending.
func cellsOf(s *site.Site, view string) string {
	reply, cells := s.Get(site.Board+"?tasks=true&view="+view), []string{}
	if reply.Status != http.StatusOK {
		return reply.Body
	}
	for _, e := range reply.Board().Entries {
		c := e.Tasks["a"]
		cells = append(cells, fmt.Sprintf("%s %s/%d/%d/%d", e.Nickname, e.Score, c.Penalty, c.Attempts, c.Pending))
	}
	return strings.Join(cells, ", ")
}

func TestAPipeKeepsTheBoardLive(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		source, judge := io.Pipe()
		ended := make(chan error)
		go func() {
			_, err := tryToFollow(s, source)
			ended <- err
		}()
		defer func() { assert.NoError(t, judge.Close()); assert.NoError(t, <-ended) }()
		var sent string
		send := func(lines, wantPublic, wantLive string) {
			t.Helper()
			_, err := io.WriteString(judge, lines)
			require.NoError(t, err)
			sent += lines
			site.Await(t, wantPublic+" and "+wantLive, func() bool { return cellsOf(s, "public") == wantPublic && cellsOf(s, "live") == wantLive })
		}
		both := func(lines, want string) { t.Helper(); send(lines, want, want) }

		both(opening, "Owls 0/0/0/0, Foxes 0/0/0/0")
		require.JSONEq(t, `{"tasks":[{"id":"a","label":"A","title":"Walk","color":"#0f0","solved":0,"attempts":0},{"id":"b","solved":0,"attempts":0}]}`, s.Get(site.Contest+"/tasks").Body)
		outside := submission("early", "2", "-0:00:01") + submission("late", "2", "2:00:00") + submission("jury", "", "0:01:00")
		both(outside+submission("s1", "2", "0:05:59.999")+judgement("j1", "s1", ""), "Owls 0/0/0/0, Foxes 0/0/0/1")
		both(judgement("j1", "s1", "WA")+submission("s2", "2", "0:20:00")+judgement("j2", "s2", "AC"), "Foxes 1/30/2/0, Owls 0/0/0/0")
		both(judgement("j3", "s1", "CE"), "Foxes 1/20/1/0, Owls 0/0/0/0")
		both(`{"type":"judgements","id":"j3","data":null}`+"\n", "Foxes 1/30/2/0, Owls 0/0/0/0")
		both(submission("s2", "2", "0:21:00"), "Foxes 1/31/2/0, Owls 0/0/0/0")
		both(`{"type":"submissions","id":"x","op":"delete","data":{"id":"s1"}}`+"\n", "Foxes 1/21/1/0, Owls 0/0/0/0")
		send(submission("s3", "1", "1:10:00")+judgement("j4", "s3", "CE")+submission("s4", "1", "1:11:00")+judgement("j5", "s4", "AC"),
			"Foxes 1/21/1/0, Owls 0/0/0/2", "Foxes 1/21/1/0, Owls 1/71/1/0")
		require.JSONEq(t, `{"time":"2025-01-01T10:00:00.000Z","contest_time":"1:00:00.000",
			"state":{"started":"2025-01-01T09:00:00.000Z","frozen":"2025-01-01T10:00:00.000Z","ended":"2025-01-01T11:00:00.000Z","thawed":null,"finalized":null,"end_of_updates":null},
			"rows":[{"rank":1,"team_id":"1","score":{"num_solved":0,"total_time":0},"problems":[
				{"problem_id":"a","num_judged":0,"num_pending":2,"solved":false},{"problem_id":"b","num_judged":0,"num_pending":0,"solved":false}]}]}`,
			s.Get(site.Contest+"/export?format=clics&division=North").Body)
		both(`{"type":"state","data":{"thawed":"2025-01-01T13:00:00Z"}}`+"\n", "Foxes 1/21/1/0, Owls 1/71/1/0")

		require.Zero(t, follow(s, sent).Changes)
		require.Empty(t, s.Verify())
	})
}

func TestABadLineIsNamedAndWhatCameBeforeStays(t *testing.T) {
	for line, mentions := range map[string]string{
		`{"type":"submissions","data":{"id":"s","te`: "line 8: unexpected end",
		`{"user_id":"A"}`:             `line 8: there is no "type"`,
		submission("s", "1", "5 min"): `line 8: "5 min" is not a length of time`,
		`{"type":"contest","data":{"duration":"1:00:00","scoreboard_type":"score"}}`: "line 8: the contest is scored by points",
		strings.Repeat("x", 17<<20): "line 8: it is longer than the limit",
	} {
		s := site.SQLite(t)
		_, err := tryToFollow(s, strings.NewReader(opening+line))
		require.ErrorContains(t, err, mentions)
		s.ExpectBoard("1 1 0, 1 2 0")
	}
	_, err := tryToFollow(site.SQLite(t), strings.NewReader(""))
	require.ErrorContains(t, err, "no contest")
}

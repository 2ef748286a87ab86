package clics_test

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func notice(kind, data string) string { return fmt.Sprintf(`{"type":%q,"data":%s}`+"\n", kind, data) }

func deletion(kind, id string) string {
	return fmt.Sprintf(`{"type":%q,"id":%q,"data":null}`+"\n", kind, id)
}

// contestWith is the first line of the opening, with one value changed.
func contestWith(old, next string) string {
	return strings.Replace(strings.SplitAfter(opening, "\n")[0], old, next, 1)
}

// run is a submission and its judgement, with the ids that PC² would give them.
func run(id, team, contestTime, verdict string) string {
	return submission(id, team, contestTime) + judgement("Run-"+id, id, verdict)
}

// timedRun is an accepted submission that also has a time by the wall clock, in UTC.
func timedRun(id, team, contestTime, clock string) string {
	timed := `"time":"2025-01-01T` + clock + `Z","contest_time"`
	return strings.Replace(run(id, team, contestTime, "AC"), `"contest_time"`, timed, 1)
}

// pipe follows a feed that stays open until the test ends, and returns a function that adds lines to it.
func pipe(s *site.Site) (send func(lines string)) {
	source, judge := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		_, err := tryToFollow(s, source)
		source.CloseWithError(err)
	})
	s.T.Cleanup(running.Wait)
	return func(lines string) {
		_, err := io.WriteString(judge, lines)
		require.NoError(s.T, err)
	}
}

func awaitCells(s *site.Site, want string) {
	s.T.Helper()
	site.Await(s.T, want, func() bool { return cellsOf(s, "public") == want })
}

func stateOf(s *site.Site) string {
	return s.Get(site.Contest).Body + s.Get(site.Contest+"/events?limit=1000").Body + cellsOf(s, "live")
}

// expectSettled reads a feed once more, which must change nothing.
func expectSettled(s *site.Site, feed string) {
	s.T.Helper()
	before := stateOf(s)
	require.Zero(s.T, follow(s, feed).Changes)
	require.Equal(s.T, before, stateOf(s))
	require.Empty(s.T, s.Verify())
}

func TestWhatTheJudgesReviseIsRevised(t *testing.T) {
	t.Parallel()
	const (
		bothCount = "Owls 1/20/2/0, Foxes 1/30/1/0"
		noneCount = "Owls 0/0/0/0, Foxes 0/0/0/0"
		owlsCount = "Owls 1/20/2/0, Foxes 0/0/0/0"
		deleteRun = `{"type":"judgements","id":"pc2-9","op":"delete","data":{"id":"3"}}` + "\n"
	)
	first := opening + run("1", "1", "0:05:00", "WA") + run("2", "1", "0:10:00", "AC") + run("3", "2", "0:30:00", "AC")
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"a problem is removed":   {[]string{deletion("problems", "a")}, noneCount},
		"a problem comes back":   {[]string{deletion("problems", "a"), notice("problems", `{"id":"a"}`)}, bothCount},
		"PC² removes a problem":  {[]string{`{"type":"problems","id":"a","data":{"id": null}}` + "\n"}, noneCount},
		"a list lacks a problem": {[]string{notice("problems", `[{"id":"b"}]`)}, noneCount},

		"PC² deletes a run by its submission": {[]string{deleteRun}, owlsCount},
		"PC² deletes a run by its judgement":  {[]string{deletion("judgements", "Run-3")}, owlsCount},
		"PC² brings a run back":               {[]string{deleteRun, judgement("Run-3", "3", "AC")}, bothCount},
		"PC² brings a run back unjudged": {
			[]string{deleteRun, submission("3", "2", "0:30:00")}, "Owls 1/20/2/0, Foxes 0/0/0/1",
		},
		"a submission comes back": {[]string{deletion("submissions", "3"), submission("3", "2", "0:30:00")}, bothCount},
		"a rejudging deletes the only judgement": {
			[]string{submission("4", "2", "0:20:00") + judgement("j4", "4", "WA"), deletion("judgements", "j4")},
			bothCount,
		},
		"a judgement moves to another submission": {
			[]string{judgement("Run-3", "1", "WA")}, "Owls 1/20/2/0, Foxes 0/0/0/1",
		},
		"a verdict is simplified": {
			[]string{notice("judgements", `{"id":"j","submission_id":"3","simplified_judgement_type_id":"WA"}`)},
			"Owls 1/20/2/0, Foxes 0/0/1/0",
		},
		"a judgement type is removed": {[]string{deletion("judgement-types", "AC")}, bothCount},
		"a judgement type stops costing": {
			[]string{notice("judgement-types", `{"id":"WA"}`)}, "Owls 1/10/1/0, Foxes 1/30/1/0",
		},

		"a team is removed": {[]string{deletion("teams", "1")}, "Foxes 1/30/1/0"},
		"a team comes back": {[]string{deletion("teams", "1"), notice("teams", `{"id":"1","name":"Owls"}`)}, bothCount},
		"a hidden group is removed": {
			[]string{notice("groups", `{"id":"g","hidden":true}`), deletion("groups", "g")}, bothCount,
		},

		"the penalty changes":     {[]string{contestWith("0:10:00", "0:25:00")}, "Foxes 1/30/1/0, Owls 1/35/2/0"},
		"the start moves later":   {[]string{contestWith("T10:00", "T10:45")}, bothCount},
		"the start moves earlier": {[]string{contestWith("T10:00", "T09:15")}, bothCount},
		"the contest is cut short": {
			[]string{contestWith(`"2:00:00","scoreboard_freeze_duration":"1:00:00.000"`, `"0:20:00"`)}, owlsCount,
		},
		"the freeze comes sooner": {[]string{contestWith("1:00:00.000", "1:40:00")}, "Owls 1/20/2/0, Foxes 0/0/0/1"},
		"a freeze is added": {
			[]string{contestWith("1:00:00.000", "0:00:00"), contestWith("1:00:00.000", "1:40:00")},
			"Owls 1/20/2/0, Foxes 0/0/0/1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, feed := site.SQLite(t), first
			follow(s, feed)
			for _, step := range c.steps {
				feed += step
				follow(s, feed)
			}
			require.Equal(t, c.want, cellsOf(s, "public"))
			expectSettled(s, feed)
		})
	}
}

func TestTheStartIsWhicheverCameLast(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	send := pipe(s)
	expectStart := func(clock string) {
		t.Helper()
		site.Await(t, "a start at "+clock, func() bool {
			return strings.Contains(s.Get(site.Contest).Body, `"starts_at":"2025-01-01T`+clock+`:00Z"`)
		})
		awaitCells(s, "Owls 1/10/1/0, Foxes 0/0/0/1")
	}
	started := notice("state", `{"started":"2025-01-01T09:00:00Z"}`)
	send(opening + started + run("1", "1", "0:10:00", "AC") + run("2", "2", "1:05:00", "AC"))
	expectStart("09:00")
	send(contestWith("T10:00", "T10:15") + started) // A time that is only repeated is no news.
	expectStart("09:15")
	send(notice("state", `{"started":"2025-01-01T09:20:00Z","frozen":"2025-01-01T10:20:00Z"}`))
	expectStart("09:20")
	require.Equal(t, "Owls 1/10/1/0, Foxes 1/65/1/0", cellsOf(s, "live"))
}

func TestAFinalFileGivesItsStandingThoughItsStateComesFirst(t *testing.T) {
	t.Parallel()
	owls, foxes := run("1", "1", "0:10:00", "AC"), run("2", "2", "0:20:00", "AC")
	live, final := opening+owls+foxes, finalized+opening
	for name, c := range map[string]struct{ feed, want string }{
		"rejudged":             {final + run("1", "1", "0:10:00", "WA") + foxes, "Foxes 1/20/1/0, Owls 0/0/1/0"},
		"its last run deleted": {final + owls, "Owls 1/10/1/0, Foxes 0/0/0/0"},
		"a team left out":      {strings.Replace(final, `{"id":"2","name":"Foxes"},`, "", 1) + owls, "Owls 1/10/1/0"},
		"cut before verdicts":  {final + submission("1", "1", "0:10:00"), "Owls 1/10/1/0, Foxes 1/20/1/0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := site.SQLite(t)
			follow(s, live)
			follow(s, c.feed)
			require.Equal(t, c.want, cellsOf(s, "public"))
			expectSettled(s, c.feed)
			follow(s, final+owls+foxes)
			require.Equal(t, "Owls 1/10/1/0, Foxes 1/20/1/0", cellsOf(s, "public"), "a later final file has the last word")
		})
	}

	t.Run("cut in a line", func(t *testing.T) {
		t.Parallel()
		s := site.SQLite(t)
		follow(s, live)
		_, err := tryToFollow(s, strings.NewReader(final+owls+foxes[:30]))
		require.ErrorContains(t, err, "line 11")
		require.Equal(t, "Owls 1/10/1/0, Foxes 1/20/1/0", cellsOf(s, "public"))
	})
	t.Run("and then the live one", func(t *testing.T) {
		t.Parallel()
		s := site.SQLite(t)
		follow(s, live)
		follow(s, final+owls)
		follow(s, live)
		require.Equal(t, "Owls 1/10/1/0, Foxes 0/0/0/0", cellsOf(s, "public"))
	})
	t.Run("on a pipe that stays open", func(t *testing.T) {
		t.Parallel()
		s := site.SQLite(t)
		follow(s, live)
		pipe(s)(final + owls)
		awaitCells(s, "Owls 1/10/1/0, Foxes 0/0/0/0")
	})
}

func TestAPauseMovesNeitherTheFreezeNorTheEnd(t *testing.T) {
	t.Parallel()
	// The judges took 30 minutes out of the first hour, and count them in the duration.
	feed := opening + contestWith("2:00:00", "2:30:00") + timedRun("1", "2", "0:59:00", "10:29:00") +
		notice("state", `{"started":"2025-01-01T09:00:00Z","frozen":"2025-01-01T10:30:00Z"}`) +
		timedRun("2", "1", "1:10:00", "10:40:00")
	s := site.SQLite(t)
	follow(s, feed)
	require.Equal(t, "Foxes 1/59/1/0, Owls 0/0/0/1", cellsOf(s, "public"))
	require.Contains(t, s.Get(site.Contest).Body, `"freeze_at":"2025-01-01T10:00:00Z"`)
	expectSettled(s, feed)

	follow(s, feed+judgement("j", "2", "WA")+timedRun("3", "1", "2:01:00", "11:31:00")+
		notice("state", `{"ended":"2025-01-01T11:30:00Z"}`))
	require.Equal(t, "Foxes 1/59/1/0, Owls 0/0/1/0", cellsOf(s, "live"), "the last run came too late")
	require.Equal(t, "Foxes 1/59/1/0, Owls 0/0/0/1", cellsOf(s, "public"))
}

func TestAThawWaitsForItsTime(t *testing.T) {
	t.Parallel()
	thaw := time.Date(2025, 1, 1, 13, 0, 0, 0, time.UTC)
	feed := opening + run("1", "1", "1:10:00", "AC") + notice("state", `{"thawed":"2025-01-01T13:00:00Z"}`)
	s := site.SQLite(t)
	s.SetClock(thaw.Add(-time.Hour))
	follow(s, feed)
	require.Equal(t, "Owls 0/0/0/1, Foxes 0/0/0/0", cellsOf(s, "public"))
	s.SetClock(thaw.Add(-time.Second))
	pipe(s)(feed)
	awaitCells(s, "Owls 1/70/1/0, Foxes 0/0/0/0")
}

func TestTheScoreboardSortsTiesByNameAndTellsTheState(t *testing.T) {
	t.Parallel()
	var teams, want []string
	for i := range 130 { // more than the export reads at once
		teams = append(teams, fmt.Sprintf(`{"id":"t%d","name":"%s %03d"}`, i, []string{"Zebras", "éland"}[i/65], 200-i))
		want = append([]string{fmt.Sprint("t", i)}, want...)
	}
	s := site.SQLite(t)
	follow(s, opening+notice("teams", "["+strings.Join(teams, ",")+"]")+run("1", "t0", "0:10:00", "AC")+
		notice("state", `{"started":"2025-01-01T09:00:00Z","frozen":"2025-01-01T10:00:00Z",`+
			`"finalized":"2025-01-01T11:30:00Z","thawed":"2025-01-01T12:00:00Z"}`))
	export := s.Get(site.Contest + "/export?format=clics").Body
	var got []string
	for _, row := range strings.Split(export, `"team_id":"`)[1:] {
		id, _, _ := strings.Cut(row, `"`)
		got = append(got, id)
	}
	assert.Equal(t, append([]string{"t0"}, want[:129]...), got)
	assert.Contains(t, export, `"frozen":"2025-01-01T10:00:00.000Z","ended":"2025-01-01T11:00:00.000Z",`+
		`"thawed":"2025-01-01T12:00:00.000Z","finalized":"2025-01-01T11:30:00.000Z","end_of_updates":null}`)
	assert.Contains(t, s.Get(site.Contest+"/export?format=clics&as_of=2025-01-01T11:45:00Z").Body, `"thawed":null`)
}

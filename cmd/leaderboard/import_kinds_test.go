package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

const raceSettings = `{"order": "asc", "operator": "best", "decimals": 3}`

// importText imports standard input, and returns all that the command printed.
func importText(t *testing.T, dir, content string, args ...string) (string, error) {
	cmd := command(t, dir, append([]string{"import", "-"}, args...)...)
	cmd.Stdin = strings.NewReader(content)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func mustImport(t *testing.T, dir, content string, args ...string) string {
	t.Helper()
	out, err := importText(t, dir, content, args...)
	require.NoError(t, err, out)
	return out
}

func mustNotImport(t *testing.T, dir, content string, args ...string) string {
	t.Helper()
	out, err := importText(t, dir, content, args...)
	require.Error(t, err, out)
	return out
}

func standingOf(api testkit.Client, contest string) string {
	return api.Get("/contests/" + contest + "/leaderboard").Board().Entries.String()
}

func TestImportReadsEachKindOfResultsFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	api := serveForImport(t, dir)
	// The cases run in order, because profiles outlive a contest.
	for _, c := range []struct{ contest, settings, content, flags, standing, says string }{
		{"rounds", `{}`, "Team,Q1,Q2,Q3\nBats,6,-,9\nEels,5,7,8\nYaks,,3,\n",
			"--user-column Team --score-column Q1 --score-column Q2 --score-column Q3",
			"1 Eels 20, 2 Bats 15, 3 Yaks 3", `Loaded 6 scores .* 3 good rows for 3 users`},
		{"two-names", raceSettings, "Given,Family,score\nLee,Park,18:00\nLee,Shaw,19:00\nMia,Park,19:30\n",
			"--user-column Given --user-column Family",
			"1 Lee Park 1080, 2 Lee Shaw 1140, 3 Mia Park 1170", `3 good rows for 3 users`},
		{"first-race", raceSettings, "user_id,nickname,score\n1,Una Bell,10\n2,Vic Roe,11\n3,Wyn Ash,12\n", "",
			"1 1 10, 2 2 11, 3 3 12", `^Using .*\nReading .*\nLoaded 3 rows`},
		{"second-race", raceSettings, "user_id,nickname,score\n1,Xan Poe,20\n2,Yul Orr,21\n3,Wyn Ash,22\n", "",
			"1 1 20, 2 2 21, 3 3 22", `warning: the file renames 2 profiles.*"Una Bell" to "Xan Poe"`},
		{"sections", raceSettings, "GIRLS\nuser_id,nickname,score\n7,Ida Moss,30\n8,Joy Nash,31\nBOYS\nuser_id,nickname,score\n8,Kit Oak,29\n", "--skip-invalid",
			"1 8 29, 2 7 30", `(?s)warning: line 7: user_id "8" is "Kit Oak" here and "Joy Nash" on line 4.*3 good rows for 2 users`},
		{"stages", `{"order": "asc", "missing_tasks": "zero"}`, "user_id,task,score\nelm,s1,10\nelm,s2,11\nfir,s1,15\n", "",
			"1 fir 15, 2 elm 21", `warning: lower scores win, and some users lack tasks`},
		{"last-stages", raceSettings, "user_id,task,score\nelm,s1,10\nelm,s2,11\nfir,s1,15\n", "",
			"1 elm 21, 2 fir 15", `^Using .*\nReading .*\nLoaded 3 rows`},
		{"laps", `{"order": "asc"}`, "user_id,score\nelm,10\nelm,11\nelm,12\nfir,15\n", "",
			"1 fir 15, 2 elm 33", `warning: lower scores win and add up, and users have from 1 to 3 scores`},
		{"control", `{}`, "user_id,nickname,score\nt1,\"\bBat Lab\",9\nt2,Eel Den,8\n", "",
			"1 t1 9, 2 t2 8", `warning: line 2: .*control characters.*"Bat Lab"`},
		{"plus", raceSettings, "user_id,score\nash,58.1\nbay,+0.25\n", "--plus gap",
			"1 ash 58.1, 2 bay 58.35", `Loaded 2 rows`},
	} {
		t.Run(c.contest, func(t *testing.T) {
			api.Put("/contests/"+c.contest, c.settings).Expect(http.StatusCreated)
			out := mustImport(t, dir, c.content, append(strings.Fields(c.flags), "--contest", c.contest)...)
			require.Equal(t, c.standing, standingOf(api, c.contest))
			require.Regexp(t, c.says, out)
		})
	}
}

func TestImportReplacesTheFileOfTheSameName(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	api := serveForImport(t, dir)
	api.Put("/contests/c", raceSettings).Expect(http.StatusCreated)
	const wrong, right = "user_id,score\nida,10.1\njo,10.5\n", "user_id,score\nida,11.1\njo,10.5\n"
	args := []string{"--contest", "c", "--as", "heat 1"}
	mustImport(t, dir, wrong, args...)
	require.Contains(t, mustImport(t, dir, right, append(args, "--dry-run")...), "2 scores of an earlier file would be voided")
	require.Equal(t, "1 ida 10.1, 2 jo 10.5", standingOf(api, "c"))
	require.Contains(t, mustImport(t, dir, right, args...), "Voided 2 scores of an earlier file")
	require.Equal(t, "1 jo 10.5, 2 ida 11.1", standingOf(api, "c"))
	mustImport(t, dir, wrong, args...)
	require.Equal(t, "1 ida 10.1, 2 jo 10.5", standingOf(api, "c"))
}

func TestImportCreatesAContestOnlyForAFileThatLoads(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	api := serveForImport(t, dir)
	const points, times = "user_id,score\nida,1\njo,2\n", "user_id,score\nida,1:00.5\njo,1:02\n"

	require.Contains(t, mustImport(t, dir, points, "--contest", "c", "--create", "--dry-run"), "would be created")
	for says, c := range map[string]struct{ content, settings string }{
		"not a number":      {points + "kai,soon\n", "{}"},
		"at most 15 digits": {points + "jo,999999999999999\n", "{}"}, // which only loading finds
		"is not a setting":  {points, `{"ordre": "asc"}`},
		"a JSON object":     {points, `{order: asc}`},
		"which of them win": {times, `{"decimals": 1}`},
	} {
		require.Contains(t, mustNotImport(t, dir, c.content, "--contest", "c", "--create", c.settings), says)
	}
	api.Get("/contests/c").Expect(http.StatusNotFound)

	mustImport(t, dir, points, "--create", "--contest", "c")
	require.Equal(t, "1 jo 2, 2 ida 1", standingOf(api, "c"))
	mustImport(t, dir, times, "--contest", "race", "--create", raceSettings)
	require.Contains(t, mustImport(t, dir, times, "--contest", "race", "--create="+raceSettings), "2 already there")
	require.Equal(t, "1 ida 60.5, 2 jo 62", standingOf(api, "race"))
	require.Contains(t, mustNotImport(t, dir, points, "--contest", "c", "--create", raceSettings), "exists with another")
}

func TestImportReadsTheLastColumnForAFieldThatTakesOne(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeeds(t, dir, "seed", "--contest", "c", "--users", "1")
	out := mustImport(t, dir, "user_id,score,a,b\nu,1,2,3\n", "--contest", "c", "--penalty-column", "a", "--penalty-column", "b")
	require.Contains(t, out, `warning: --penalty-column takes one column, so only "b" is read`)
	require.Contains(t, out, `penalty from "b"`)
	mustImport(t, dir, "\"Name, full\",score\nv,1\n", "--contest", "c", "--user-column", "Name, full")
}

func TestCommandsDrawNoProgressBarIntoAPipe(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, args := range [][]string{{"seed", "--users", "5"}, {"verify"}, {"import", "-"}} {
		cmd := command(t, dir, append(args, "--contest", "c")...)
		cmd.Stdin = strings.NewReader("user_id,score\nu,1\n")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.NotContains(t, string(out), "\r", args[0])
	}
}

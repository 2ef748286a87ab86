package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPipeThatEndsEarlySaysSoAndTheNextRunGoesOn(t *testing.T) {
	const feed = `{"type":"contest","data":{"start_time":"2025-01-01T10:00:00Z","duration":"2:00:00"}}
{"type":"teams","data":{"id":"1","name":"Owls"}}
`
	dir := t.TempDir()
	cmd := command(t, dir, "clics", "-", "--contest", "c")
	cmd.Stdin = strings.NewReader(feed)
	out, err := cmd.CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "ended before the contest was finalized")

	whole := feed + `{"type":"teams","data":{"id":"2","name":"Foxes"}}` + "\n" + `{"type":"state","data":{"finalized":"2025-01-01T13:00:00Z"}}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "feed"), []byte(whole), 0o600))
	require.Contains(t, succeeds(t, dir, "clics", "feed", "--contest", "c"), "Read 4 lines, with 2 teams, 0 problems and 0 submissions, and made 2 changes")
	require.Contains(t, succeeds(t, dir, "export", "--contest", "c", "--as-of", "2025-01-01T10:00:00Z"), "\n1,1,Owls,0,0,2025-01-01T10:00:00Z\n1,2,Foxes,")
}

func TestAPipeGoesOnUntilTheThaw(t *testing.T) {
	const feed = `{"type":"contest","data":{"start_time":"2025-01-01T10:00:00Z","duration":"2:00:00","scoreboard_freeze_duration":"1:00:00"}}
{"type":"state","data":{"finalized":"2025-01-01T13:00:00Z"}}
`
	dir := t.TempDir()
	follow := func(feed string) (string, error) {
		cmd := command(t, dir, "clics", "-", "--contest", "c")
		cmd.Stdin = strings.NewReader(feed)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	out, err := follow(feed)
	require.Error(t, err)
	require.Contains(t, out, "ended before the board was thawed")
	out, err = follow(feed + `{"type":"state","data":{"thawed":"2025-01-01T14:00:00Z"}}`)
	require.NoError(t, err, out)
}

func TestANameColumnNamesUsersInOneContestAlone(t *testing.T) {
	dir := t.TempDir()
	for contest, name := range map[string]string{"spring": "Ann,Lee", "autumn": "Bo,Kim"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, contest), []byte("Bib,First,Last,Name,score\n7,"+name+",x,5\n"), 0o600))
		for range 2 {
			succeeds(t, dir, "import", contest, "--contest", contest, "--create", "--user-column", "Bib", "--name-column", "First", "--name-column", "Last")
		}
	}
	require.Contains(t, succeeds(t, dir, "export", "--contest", "spring"), "\n1,7,Ann Lee,5,")
	require.Contains(t, succeeds(t, dir, "export", "--contest", "autumn"), "\n1,7,Bo Kim,5,")
	succeeds(t, dir, "import", "spring", "--contest", "plain", "--create", "--user-column", "Bib")
	require.Contains(t, succeeds(t, dir, "export", "--contest", "plain"), "\n1,7,,5,")
}

package main

import (
	"encoding/csv"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// serveForImport runs a server beside the imports, as an organiser would.
func serveForImport(t *testing.T, dir string, stores ...string) testkit.Client {
	s := serve(t, dir, append(stores, "--api-key", "key-of-the-import-tests")...)
	t.Cleanup(func() { <-s.ended; _ = s.cmd.Wait() }) // the test's context has killed it
	return s.With("Authorization", "Bearer key-of-the-import-tests")
}

func TestImportFillsALiveBoard(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stores := []string{"--mysql", testkit.SharedMySQL(t).NewDatabase(t), "--redis", testkit.SharedRedis(t).NewDatabase(t)}
	api := serveForImport(t, dir, stores...)
	importing := func(args ...string) []string {
		return slices.Concat([]string{"import", "--contest", "c", "--user-column", "bib"}, stores, args)
	}
	const content = "Spring cup\nBib;Nickname;Score;At\n007;Mary;1,234;03/04/2020 10:00\n8;Bo;soon;\n9;Ann;2;\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cup.csv"), []byte(content), 0o600))

	require.Contains(t, fails(t, dir, importing("cup.csv")...), `there is no contest "c"`)
	api.Put("/contests/c", `{"time_zone":"Asia/Seoul"}`).Expect(http.StatusCreated)
	require.Regexp(t, `line 3: score "1,234" is ambiguous; pass --decimal-mark`, fails(t, dir, importing("cup.csv", "--skip-invalid")...))
	stores = append(stores, "--decimal-mark", "point", "--date-order", "dmy")
	require.Regexp(t, `(?s)line 4: score "soon".*nothing was loaded.*--skip-invalid`, fails(t, dir, importing("cup.csv")...))
	require.Contains(t, succeeds(t, dir, importing("cup.csv", "--skip-invalid", "--dry-run")...), "2 rows would be loaded")
	require.Empty(t, api.Get("/contests/c/leaderboard").Board().Entries)

	piped := command(t, dir, importing("-", "--skip-invalid")...)
	piped.Stdin = strings.NewReader(content)
	out, err := piped.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Regexp(t, `Loaded 2 rows into contest c; 0 already there, 1 skipped`, string(out))
	require.Contains(t, succeeds(t, dir, importing("cup.csv", "--skip-invalid")...), "Loaded 0 rows into contest c; 2 already there")

	entries := api.Get("/contests/c/leaderboard").Board().Entries
	require.Equal(t, "1 007 1234, 2 9 2", entries.String())
	require.Equal(t, "Mary", entries[0].Nickname)
	require.Equal(t, "2020-04-03T01:00:00Z", entries[0].AchievedAt)
}

func TestImportNamesABadFlag(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeeds(t, dir, "seed", "--contest", "c", "--users", "1")
	require.Contains(t, fails(t, dir, "import", "-", "--contest", "c", "--delimiter", ";;"), "--delimiter must be")
	require.Contains(t, fails(t, dir, "import", "-", "--contest", "c", "--time-zone", "Mars"), "--time-zone must be")
	require.Contains(t, fails(t, dir, "import", "absent.csv", "--contest", "c"), "absent.csv")
}

func TestImportReadsPublishedResults(t *testing.T) {
	t.Parallel()
	folder, dir := testkit.RealData(t, "import-files"), t.TempDir()
	api := serveForImport(t, dir)
	importing := func(contest, decimals, file, user, score string) []string {
		api.Put("/contests/"+contest, `{"order":"asc","operator":"best","decimals":`+decimals+`}`).Expect(http.StatusCreated)
		return []string{"import", filepath.Join(folder, file), "--contest", contest, "--user-column", user, "--score-column", score}
	}
	board := func(contest string) testkit.Entries {
		return api.Get("/contests/" + contest + "/leaderboard?limit=1000").Board().Entries
	}
	published := func(file string, delimiter rune) [][]string {
		content, err := os.ReadFile(filepath.Join(folder, file))
		require.NoError(t, err)
		reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(content), "\ufeff")))
		reader.Comma, reader.FieldsPerRecord = delimiter, -1
		records, err := reader.ReadAll()
		require.NoError(t, err)
		return records[1:]
	}
	requireOrder := func(records [][]string, entries testkit.Entries) {
		require.Len(t, entries, len(records))
		for i, record := range records {
			require.Equal(t, record[1], entries[i].UserID, "place %d", i+1)
		}
	}

	const cars = "gr-cup-barber-race2-official.csv"
	succeeds(t, dir, importing("cars", "3", cars, "NUMBER", "FL_TIME")...)
	byLap := published(cars, ';')
	slices.SortStableFunc(byLap, func(a, b []string) int { return strings.Compare(a[8], b[8]) }) // all are 1:ss.fff
	requireOrder(byLap, board("cars"))
	require.Equal(t, "1 22 97.304", board("cars")[:1].String())

	const riders = "cycling-col-de-porte-2024.csv"
	succeeds(t, dir, importing("riders", "1", riders, "Doss.", "Temps")...)
	requireOrder(published(riders, ','), board("riders"))
	require.Equal(t, "1 50 2688.7", board("riders")[:1].String())

	const runners = "orienteering-luzec-2012-cp1250.csv"
	args := importing("runners", "0", runners, "Tekmovalec", "Čas 1")
	require.Regexp(t, "not UTF-8.*--encoding", fails(t, dir, args...))
	args = append(args, "--encoding", "windows-1250")
	require.Regexp(t, `(?s)line 2: has no user_id.*--skip-invalid`, fails(t, dir, args...))
	require.Empty(t, board("runners"))
	succeeds(t, dir, append(args, "--skip-invalid")...)
	finishers := slices.DeleteFunc(published(runners, ';'), func(r []string) bool { return len(r) < 7 || !strings.Contains(r[6], ":") })
	const nonFinishers = 20 // dns, dnf and mp
	require.Len(t, board("runners"), len(finishers)+nonFinishers)
	require.Len(t, slices.DeleteFunc(board("runners"), func(e testkit.Entry) bool { return e.Rank == 0 }), len(finishers))
	require.Equal(t, "4473", api.Get("/contests/runners/leaderboard/p0124").Board().Entry.Score.String()) // 74:33
}

package importer_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/storetest"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/export"
	"github.com/leaderboard-dev/leaderboard/service/importer"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// An importTarget is a contest in a SQLite file of its own.
type importTarget struct {
	*service.Service
	t       *testing.T
	contest *ranking.Partition
}

func newImportTarget(t *testing.T, settings string) importTarget {
	db, _ := storetest.Open(t, nil)
	s := service.New(service.Config{DB: db})
	t.Cleanup(s.Close)
	var patch ranking.Patch
	require.NoError(t, json.Unmarshal([]byte(settings), &patch))
	contest, _, err := s.Contests.Ensure(t.Context(), "c", patch)
	require.NoError(t, err)
	return importTarget{s, t, contest}
}

func (it importTarget) check(content string) *importer.Import {
	checked, err := it.checkAs("", content, results.Options{})
	require.NoError(it.t, err)
	return checked
}

func (it importTarget) load(content string, skipInvalid bool) (importer.Loaded, error) {
	return it.check(content).Load(it.t.Context(), skipInvalid, func(int) {})
}

func (it importTarget) mustLoad(content string) importer.Loaded {
	loaded, err := it.load(content, false)
	require.NoError(it.t, err)
	return loaded
}

func (it importTarget) export() string {
	var out strings.Builder
	require.NoError(it.t, it.Exporter.Export(it.t.Context(), read.Query{ContestID: "c", Trusted: true}, export.FileType{Format: export.CSV}, &out))
	return out.String()
}

// standing is as in "mary 30, bo 2".
func (it importTarget) standing() string {
	records, err := csv.NewReader(strings.NewReader(it.export())).ReadAll()
	require.NoError(it.t, err)
	var entries []string
	for _, r := range records[1:] {
		entries = append(entries, r[1]+" "+r[3])
	}
	return strings.Join(entries, ", ")
}

func TestImportCountsTheSameResultsOnce(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	require.Equal(t, importer.Loaded{New: 3}, it.mustLoad("user_id,score\nmary,10\nmary,10\nbo,1\n"))
	require.Equal(t, importer.Loaded{Duplicates: 3}, it.mustLoad("Round 1\r\nScore;User ID\r\n10,0;mary\r\n\r\n10;mary\r\n1;bo"))
	require.Equal(t, "mary 20, bo 1", it.standing())

	require.Equal(t, importer.Loaded{New: 2}, it.mustLoad("user_id,score\nmary,10\nbo,2\n"), "another round that begins with the same row")
	require.Equal(t, "mary 30, bo 3", it.standing())
}

func TestImportGoesOnAfterAnInterruption(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	content := "user_id,score\n" + strings.Repeat("mary,1\n", importer.BulkEvents) + "bo,7\n"
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	loaded, err := it.check(content).Load(ctx, false, func(int) { interrupt() })
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, importer.Loaded{New: importer.BulkEvents}, loaded)

	require.Equal(t, importer.Loaded{New: 1, Duplicates: importer.BulkEvents}, it.mustLoad(content))
	require.Equal(t, fmt.Sprintf("mary %d, bo 7", importer.BulkEvents), it.standing())
}

func TestImportLoadsNothingBesideABadRowInALaterChunk(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{"starts_at":"2020-01-01T00:00:00Z"}`)
	it.mustLoad("user_id,score,event_id\nann,1,logged")
	content := "user_id,score,event_id,at,nickname\nbo,1,early\n" + strings.Repeat("mary,1\n", importer.BulkEvents) +
		"ann,1,logged\nbo,1,early\n" + // retries, and so good
		"bo,soon\nbo,1.5\nbo,1,,2019-12-31\nbo,1,,," + strings.Repeat("n", ranking.MaxNameRunes+1) + "\nbo,2,early\nann,2,logged\n"
	checked, first := it.check(content), importer.BulkEvents+5
	require.Equal(t, []int{first, first + 1, first + 2, first + 3, first + 4, first + 5}, importer.BadLines(checked.Bad))
	for i, want := range []string{"not a number", "decimal places", "starts_at", "nickname", "event_id of line 2", "already used"} {
		require.ErrorContains(t, &checked.Bad.Reported[i], want)
	}
	_, err := checked.Load(t.Context(), false, func(int) {})
	require.Error(t, err)
	require.Equal(t, "ann 1", it.standing())
}

func TestImportSkipsWhatOnlyTheLogRefuses(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	const content = "user_id,score,event_id,replaces\nmary,999999999999999\nbo,1,e1\nmary,1\nbo,soon\nbo,5,e2,e1\nbo,9,e3,unknown\nann,2\n"
	_, err := it.load(strings.Replace(content, "bo,soon\n", "", 1), false)
	require.ErrorContains(t, err, "line 4: ")
	require.Empty(t, it.standing())

	loaded, err := it.load(content, true)
	require.NoError(t, err)
	require.Equal(t, 4, loaded.New)
	require.Equal(t, []int{4, 5, 7}, importer.BadLines(loaded.Skipped))
	require.Equal(t, "mary 999999999999999, bo 5, ann 2", it.standing())
}

func TestImportListsTheFirstBadRowsAndCountsThemAll(t *testing.T) {
	t.Parallel()
	bad := newImportTarget(t, `{}`).check("user_id,score\n" + strings.Repeat("bo,soon\n", importer.MaxReportedRows+5)).Bad
	require.Equal(t, importer.MaxReportedRows+5, bad.Count)
	require.Len(t, bad.Reported, importer.MaxReportedRows)
	require.Equal(t, 2, bad.Reported[0].Line)
}

func TestImportWarnsOfIDsThatLookAlikeAndKeepsThemApart(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	const content = "user_id,task,score\nzo\u00eb,A,5\nZO\u00cb,A,4\nzoe\u0308,A,3\nzo\u00eb,a,1\nzo\u00eb,A,1\na,B,1\n"
	require.Equal(t, []int{3, 4, 5}, importer.BadLines(it.check(content).Lookalikes))
	it.mustLoad(content)
	require.Equal(t, "zo\u00eb 7, ZO\u00cb 4, zoe\u0308 3, a 1", it.standing())
}

func TestImportSetsANicknameAndKeepsTheRestOfAProfile(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	old := ranking.Profile{Nickname: "Old", AvatarURL: "https://example.com/a.png"}
	require.NoError(t, it.Profiles.Save(t.Context(), []ranking.User{{ID: "mary", Profile: old}, {ID: "bo", Profile: old}}))
	it.mustLoad("user_id,score,nickname\nmary,1,Mary\nbo,1,\n")
	for id, nickname := range map[string]string{"mary": "Mary", "bo": "Old"} {
		user, err := it.Profiles.User(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, ranking.Profile{Nickname: nickname, AvatarURL: old.AvatarURL}, user.Profile)
	}
}

func TestImportReadsOurOwnExport(t *testing.T) {
	t.Parallel()
	from, to := newImportTarget(t, `{"decimals":3}`), newImportTarget(t, `{"decimals":3}`)
	names := []string{"007", "7", "=1+1", "'=1+1", "'", "-5", "+1", "@a", " a", "a ", "a", `Lee, "Jo"`, "a;b", "한글", "user_id", "Total"}
	request := ranking.Request{}
	var users []ranking.User
	for i, name := range names {
		score := ranking.Decimal{Units: []int64{1234, -1234, -5000}[i%3], Places: 3} // with ties, and none that proves its point
		request.Drafts = append(request.Drafts, ranking.Draft{Kind: ranking.KindScore, UserID: name, Score: score, Penalty: int64(i % 2)})
		users = append(users, ranking.User{ID: name, Profile: ranking.Profile{Nickname: name}})
	}
	_, err := from.Writer.Submit(t.Context(), "c", request)
	require.NoError(t, err)
	require.NoError(t, from.Profiles.Save(t.Context(), users))

	require.Equal(t, importer.Loaded{New: len(names)}, to.mustLoad(from.export()))
	require.Equal(t, from.export(), to.export())
	for _, want := range users {
		got, err := to.Profiles.User(t.Context(), want.ID)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

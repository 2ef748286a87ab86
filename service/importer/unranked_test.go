package importer_test

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/export"
	"github.com/leaderboard-dev/leaderboard/service/importer"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// ranks is as in "1 mary 30, - bo 2".
func (it importTarget) ranks() string {
	records, err := csv.NewReader(strings.NewReader(it.export())).ReadAll()
	require.NoError(it.t, err)
	var entries []string
	for _, r := range records[1:] {
		entries = append(entries, cmp.Or(r[0], "-")+" "+r[1]+" "+r[3])
	}
	return strings.Join(entries, ", ")
}

func (it importTarget) setStatus(kind ranking.EventKind, userID string) {
	_, err := it.Writer.Submit(it.t.Context(), "c", ranking.Request{Drafts: []ranking.Draft{{Kind: kind, UserID: userID}}})
	require.NoError(it.t, err)
}

func TestAnImportUnranksAUserOnlyWhileTheyHaveNoScore(t *testing.T) {
	t.Parallel()
	for _, partitions := range []int{1, 3} {
		it := newImportTarget(t, fmt.Sprintf(`{"order":"asc","operator":"best","partitions":%d}`, partitions))
		it.setStatus(ranking.KindUnrank, "guest")
		const first = "user_id,score\nann,10\nbo,DNF\nguest,DNS\ntypo,DSQ\ncy,12\ncy,DNF\ndee,13\n"
		require.Equal(t, importer.Loaded{New: 3, Unranked: 3}, it.mustLoad(first))
		require.Equal(t, importer.Loaded{Duplicates: 3, Unranked: 3}, it.mustLoad(first))
		require.ElementsMatch(t, []string{"1 ann 10", "2 cy 12", "3 dee 13", "- bo 0", "- guest 0", "- typo 0"},
			strings.Split(it.ranks(), ", "))

		it.loadAs("heat", first)
		it.loadAs("heat", "user_id,score\nann,DSQ\nbo,11\nguest,9\ncy,12\ndee,13\n")
		require.Equal(t, "1 bo 11, 2 cy 12, 3 dee 13, - guest 9, - ann 0", it.ranks())

		loaded := it.mustLoad("user_id,score\nann,8\nbo,DNS\n")
		require.Equal(t, importer.Loaded{New: 1, Reranked: 1}, loaded)
		require.Equal(t, "1 ann 8, 2 bo 11, 3 cy 12, 4 dee 13, - guest 9", it.ranks())

		it.loadAs("heat", "user_id,score\nbo,DNS\n")
		require.Equal(t, "1 ann 8, - bo 0", it.ranks())
	}
}

func TestImportingAgainListsNobodyWhoWasUnlistedOrErased(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	const content = "user_id,score\nann,10\nbo,DNF\ncy,DNF\ndee,DNF\n"
	it.mustLoad(content)
	it.setStatus(ranking.KindUnlist, "bo")
	require.NoError(t, it.Eraser.Erase(t.Context(), "cy"))
	require.Equal(t, importer.Loaded{Duplicates: 1, Unranked: 1, Unlisted: 1}, it.mustLoad(content))
	require.Equal(t, "1 ann 10, - dee 0", it.ranks())
}

func TestAResumedImportStillListsTheUnranked(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	it.mustLoad("user_id,score\nbo,DNF\n")
	const content = "user_id,score\nann,10\nbo,3\ncy,DNF\n"
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := it.check(content).Load(ctx, false, func(rows int) {
		if rows == 2 { // The scores are in.
			interrupt()
		}
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, importer.Loaded{Duplicates: 2, Unranked: 1, Reranked: 1}, it.mustLoad(content))
	require.Equal(t, "1 ann 10, 2 bo 3, - cy 0", it.ranks())
}

func TestAnExportGivesItsSumsAndUnrankedEntriesAgain(t *testing.T) {
	t.Parallel()
	const settings = `{"order":"asc","tiebreaks":[{"name":"+/-","decimals":3},{"name":"rank","order":"asc"}]}`
	o := withTiebreaks("+/-", "rank")
	it := newImportTarget(t, settings)
	it.loadWith("", "user_id,score,+/-,rank\nann,5,-1,\nbo,5,0.125,9\nbo,0,1,\ncy,5,-1,-2\nguest,1,,\ndee,DNF,,\n", o)
	it.setStatus(ranking.KindUnrank, "guest")
	const want = "1 bo 5, 2 cy 5, 3 ann 5, - guest 1, - dee 0"
	require.Equal(t, want, it.ranks())
	withoutTimes := regexp.MustCompile(`,[^,]*Z\n`)
	for _, format := range []export.Format{export.CSV, export.JSONL} {
		var file strings.Builder
		query := read.Query{ContestID: "c", Trusted: true}
		require.NoError(t, it.Exporter.Export(t.Context(), query, export.FileType{Format: format}, &file))
		again := newImportTarget(t, settings)
		again.loadWith("", file.String(), o)
		again.loadWith("", file.String(), o)
		require.Equal(t, withoutTimes.Split(it.export(), -1), withoutTimes.Split(again.export(), -1), format)
		require.Regexp(t, `tie-breaks \["'?\+/-" "rank"\] are not read`, newImportTarget(t, `{}`).check(file.String()).Warnings)
	}
}

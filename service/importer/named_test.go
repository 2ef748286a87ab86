package importer_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/importer"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

func (it importTarget) checkAs(name, content string, o results.Options) (*importer.Import, error) {
	return it.checkWith(importer.Options{Name: name}, content, o)
}

func (it importTarget) checkWith(again importer.Options, content string, o results.Options) (*importer.Import, error) {
	file, err := results.Open(io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), o)
	require.NoError(it.t, err)
	return it.Importer.Check(it.t.Context(), it.contest, file, again, func(int) {})
}

func (it importTarget) loadWith(name, content string, o results.Options) importer.Loaded {
	checked, err := it.checkAs(name, content, o)
	require.NoError(it.t, err)
	loaded, err := checked.Load(it.t.Context(), false, func(int) {})
	require.NoError(it.t, err)
	return loaded
}

func (it importTarget) loadAs(name, content string) importer.Loaded {
	return it.loadWith(name, content, results.Options{})
}

func TestANamedFileReplacesOnlyItsOwnPredecessor(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	const first, second = "user_id,score\nmary,10\nbo,1\ntypo,4\n", "user_id,score\nmary,20\nbo,1\n"
	it.mustLoad("user_id,score\nmary,100\n")
	it.loadAs("round 2", "user_id,score\nmary,1000\n")

	require.Equal(t, importer.Loaded{New: 3}, it.loadAs("round 1", first))
	require.Equal(t, importer.Loaded{Duplicates: 3}, it.loadAs("round 1", first))
	for range 2 {
		require.Equal(t, importer.Loaded{New: 2, Voided: 3}, it.loadAs("round 1", second))
		require.Equal(t, "mary 1120, bo 1", it.standing())
		require.Equal(t, importer.Loaded{New: 3, Voided: 2}, it.loadAs("round 1", first))
		require.Equal(t, "mary 1110, typo 4, bo 1", it.standing())
	}
}

func TestANameTakesOverAFileThatWasImportedWithoutOne(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	it.mustLoad("user_id,score\nmary,10\n")
	require.Equal(t, importer.Loaded{New: 1, Voided: 1}, it.loadAs("r", "user_id,score\nmary,10\n"))
	it.loadAs("r", "user_id,score\nmary,11\n")
	require.Equal(t, "mary 11", it.standing())
}

func TestAnInterruptedReplacementEndsWithWhicheverFileComesNext(t *testing.T) {
	t.Parallel()
	const rows = importer.BulkEvents/2 + 1 // one more than a commit replaces
	first, second := "user_id,score\n"+strings.Repeat("mary,1\n", rows), "user_id,score\n"+strings.Repeat("bo,1\n", rows)
	for user, next := range map[string]string{"mary": first, "bo": second} {
		it := newImportTarget(t, `{}`)
		it.loadAs("r", first)
		checked, err := it.checkAs("r", second, results.Options{})
		require.NoError(t, err)
		ctx, interrupt := context.WithCancel(t.Context())
		_, err = checked.Load(ctx, false, func(int) { interrupt() })
		interrupt()
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, fmt.Sprintf("bo %d, mary 1", rows-1), it.standing())

		it.loadAs("r", next)
		require.Equal(t, fmt.Sprint(user, " ", rows), it.standing())
	}
}

func TestAShortFileReplacesOneOfSeveralChunks(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	it.loadAs("r", "user_id,score\n"+strings.Repeat("mary,1\n", importer.BulkEvents+1))
	require.Equal(t, importer.Loaded{New: 1, Voided: importer.BulkEvents + 1}, it.loadAs("r", "user_id,score\nbo,1\n"))
	require.Equal(t, "bo 1", it.standing())
}

func TestANamedFileKeepsAVoidAndAnErasure(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	const first = "user_id,nickname,score\ncheat,,99\nleft,Rita Kemp,9\nbo,,1\n"
	it.loadAs("r", first)
	_, err := it.Writer.Submit(t.Context(), "c", ranking.Request{Drafts: []ranking.Draft{{Kind: ranking.KindVoid, TargetSeq: 1}}})
	require.NoError(t, err)
	require.NoError(t, it.Eraser.Erase(t.Context(), "left"))
	require.Equal(t, importer.Loaded{Duplicates: 3}, it.loadAs("r", first))
	require.Equal(t, "bo 1", it.standing())

	it.loadAs("r", "user_id,score\nbo,2\n")
	it.loadAs("r", first)
	require.Equal(t, "cheat 99, bo 1", it.standing(), "going back loads the file anew, but for the erased user")
	_, err = it.Profiles.User(t.Context(), "left")
	require.Equal(t, ranking.NotFound, ranking.KindOf(err))

	changed, err := it.checkAs("r", first+"ann,,3\n", results.Options{})
	require.NoError(t, err)
	require.Regexp(t, "erased.*brings them back", changed.Warnings)
}

func TestANamedFileHasNoEventIDsOfItsOwn(t *testing.T) {
	t.Parallel()
	_, err := newImportTarget(t, `{}`).checkAs("r", "user_id,score,event_id\nbo,1,e1\n", results.Options{})
	require.ErrorIs(t, err, importer.ErrOwnIDs)
}

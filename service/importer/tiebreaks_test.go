package importer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/service/importer"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

func withTiebreaks(names ...string) (o results.Options) {
	o.LowerWins = true
	for _, name := range names {
		o.Columns.Tiebreaks = append(o.Columns.Tiebreaks, results.TiebreakColumn{Name: name})
	}
	return o
}

func TestAFileWithOtherValuesIsACorrection(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{"order":"asc","tiebreaks":[{"name":"gd"}]}`)
	o := withTiebreaks("gd")
	it.loadWith("", "user_id,score,gd\nann,3,2\nbo,3,1\n", o)
	const corrected = "user_id,score,gd\nann,3,0\nbo,3,1\n"
	_, err := it.checkAs("", corrected, o)
	require.ErrorContains(t, err, "--replace")
	checked, err := it.checkWith(importer.Options{Replace: true}, corrected, o)
	require.NoError(t, err)
	_, err = checked.Load(t.Context(), false, func(int) {})
	require.NoError(t, err)
	require.Equal(t, "1 bo 3, 2 ann 3", it.ranks())
}

func TestTheValuesOfAWideRowCountOnceOrAreRefused(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{"order":"asc","best_tasks":2,"tiebreaks":[{"name":"wins"}]}`)
	o := withTiebreaks("wins")
	o.Columns.Score = "A"
	o.Columns.Further = &results.FurtherColumns{Score: []string{"B", "C"}}
	const header = "user_id,A,B,C,wins,penalty\n"
	it.loadWith("", header+"ann,2,2,2,1,\nbo,9,3,1,2,\n", o)
	require.Regexp(t, "\n1,bo,,4,0,2,.*\n2,ann,,4,0,1,", it.export())

	checked, err := it.checkAs("", header+"cy,2,2,2,-1,\ndee,9,1,1,,5\n", o)
	require.NoError(t, err)
	require.Equal(t, []int{2, 3}, importer.BadLines(checked.Bad))
	require.ErrorContains(t, &checked.Bad.Reported[0], "which best_tasks drops")
}

func TestTheOrderOfRowsDoesNotDecideWhichTaskIsLast(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{"tiebreaks":[{"name":"score","by":"last_first"}]}`)
	require.Equal(t, []string{"R2", "R9", "R10"}, it.check("user_id,task,score\nu,R10,1\nu,R9,1\nu,R2,1\n").TaskOrder)
}

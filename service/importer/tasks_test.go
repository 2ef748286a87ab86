package importer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// listOf makes a file of rows such as "ann:Maps", each with a score of its own.
func listOf(rows string) string {
	return "user_id,task,score\n" + strings.NewReplacer(":", ",", " ", ",7\n").Replace(rows+" ")
}

func TestTasksKeepTheOrderOfTheirFile(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	for _, c := range []struct{ known, content, want string }{
		{"", threeRounds, "Maps Film Food"},
		{"", listOf("ann:Maps bo:Maps ann:Film cy:Food"), "Maps Film Food"},
		{"", listOf("ann:Maps ann:Film bo:Maps bo:Film bo:Food"), "Maps Film Food"},
		{"", listOf("ann:R2 bo:R1 bo:R2"), ""},
		{"", listOf("ann:C bo:A cy:C ann:B"), ""},
		{"", oneRound, ""},
		{"Maps Film", listOf("ann:Art"), "Maps Film Art"},
		{"Maps Food", threeRounds, "Maps Film Food"},
		{"Food Film Maps", threeRounds, ""},
	} {
		it.contest.TaskOrder = strings.Fields(c.known)
		checked, err := it.checkAgain(plainly, c.content)
		require.NoError(t, err)
		require.Equal(t, c.want, strings.Join(checked.TaskOrder, " "), c.content)
	}
}

func TestANewRoundFollowsThoseThatWereImportedWithNoOrder(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	it.loadAgain(plainly, twoRounds)
	require.Equal(t, []string{"Maps", "Film", "Art"}, it.check(listOf("elks:Art")).TaskOrder)
}

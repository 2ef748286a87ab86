package results

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANameThatACodePageHasLostIsABadRow(t *testing.T) {
	for _, lost := range []string{"??", "?", "???? ?????", "??? 2", "\ufffd\ufffd"} {
		require.Regexp(t, `^line 2: user_id .* code page.*UTF-8.* \| ivy 2$`,
			describe("user_id,score\n"+lost+",1\nivy,2", Options{}), lost)
	}
	require.Regexp(t, `^line 2: nickname "\?\?" .*code page`, describe("user_id,nickname,score\n7,??,1", Options{}))
	require.Regexp(t, `^line 2: task "\?\?" .*code page`, describe("user_id,task,score\n7,??,1", Options{}))
}

func TestANameThatLostSomeLettersGetsAWarning(t *testing.T) {
	rows, err := readRows("user_id,score\nWa??sa,1\n?ukasz,2\nWho? Me?,3\nWhat??,4", Options{})
	require.NoError(t, err)
	require.ErrorContains(t, rows[0].Warning, "code page")
	require.ErrorContains(t, rows[1].Warning, "code page")
	require.NoError(t, rows[2].Warning)
	require.NoError(t, rows[3].Warning)
}

func TestQuestionMarksAreANameWhereNoCodePageWasUsed(t *testing.T) {
	b := newBook(t)
	b.texts("Sheet1", "A1", "user_id", "score")
	b.texts("Sheet1", "A2", "???", "1")
	const export = "rank,user_id,nickname,score,penalty,achieved_at\n1,???,,1,0,"
	for _, content := range []string{b.content(), `{"user_id": "???", "score": 1}`, export} {
		require.Equal(t, "??? 1", describe(content, Options{}))
	}
}

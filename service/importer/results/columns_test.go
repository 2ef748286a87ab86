package results

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachOfSeveralScoreColumnsIsATask(t *testing.T) {
	o := Options{Columns: Columns{Score: "a", Further: &FurtherColumns{Score: []string{"b"}}}}
	for content, want := range map[string]string{
		"user_id,A,B\nu,1,0\nv,–,2":                 "u 1 task A | u 0 task B | v 2 task B",
		"user_id,A,B\nu,1,soon\nv,-,":               `line 2: score "soon" is not a number or a time such as 1:37.304 | line 3: has no score in the column "A" and "B"`,
		"user_id;A;B\nu;1,234;2,5":                  "u 1.234 task A | u 2.5 task B",
		"user_id,A,B\nu,1:00,2:00\nv,+1,+2":         "u 60 task A | u 120 task B | v 61 task A | v 122 task B",
		"user_id,A,B,penalty,event_id\nu,1,2,20,e1": "u 1 penalty 20 task A id e1/A | u 2 task B id e1/B",
		"user_id,A,B,task\nu,1,2,x":                 `refused: each of several score columns is a task of its own, so the column "task" cannot be used; remove or rename it`,
	} {
		require.Equal(t, want, describe(content, o))
	}
	o.Columns.Further.Score = []string{"A"}
	require.Equal(t, `refused: --score-column names the column "A" twice`, describe("user_id,A\nu,1", o))
}

func TestANameInSeveralColumnsIsJoined(t *testing.T) {
	o := Options{Columns: Columns{User: "first", Nickname: "last", Further: &FurtherColumns{User: []string{"last"}, Nickname: []string{"club"}}}}
	require.Equal(t, `Jo Kay 1 named Kay (AC) | Kay 2 named Kay | line 4: has no user_id in the column "first" and "last"`,
		describe("first,last,club,score\nJo , Kay,(AC),1\n,Kay,,2\n,,(AC),3", o))
}

func TestControlCharactersAreDroppedFromNamesWithAWarning(t *testing.T) {
	rows, err := readRows("user_id,nickname,score\n\x01u,,1\nv,\bVi\u0092c,2\nw,\"Wy\nLee\",3", Options{})
	require.NoError(t, err)
	for i, want := range []string{"u 1", "v 2 named Vic", "w 3 named Wy Lee"} {
		require.Equal(t, want, describeRow(rows[i]))
		require.Equal(t, i < 2, rows[i].Warning != nil, want)
	}
}

func TestALongIDThatASpreadsheetRoundedIsABadRow(t *testing.T) {
	require.Regexp(t, `^line 2: .*rounded.* \| line 3: .*rounded.* \| 1E5 3 \| 76561198000000001 4$`,
		describe("user_id;score\n7.65612E+16;1\n7,65612E+16;2\n1E5;3\n76561198000000001;4", Options{}))
	const sheet = `<row><c><v>7.6561198E+16</v></c><c><v>1</v></c></row><row><c t="s"><v>0</v></c><c><v>2</v></c></row>`
	require.Regexp(t, `^line 2: .*rounded.* \| 76561198000000001 2$`,
		describe(rawWorkbook(t, headerXML+sheet, "76561198000000001"), Options{}))
	require.Equal(t, "76561198000000001 1", describe(`{"user_id": 76561198000000001, "score": 1}`, Options{}))
}

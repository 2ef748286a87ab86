package results

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAColumnThatIsNamedAfterATiebreakIsReadAsThatAlone(t *testing.T) {
	o := Options{Columns: Columns{Tiebreaks: []TiebreakColumn{{Name: "goal_difference"}, {Name: "penalty"}}}}
	const want = `"" "" "u" "" 3 0 false 0 {"goal_difference":-5,"penalty":1.5}` + "\n"
	const withoutValues = `"" "" "v" "" 3 0 false 0` + "\n" // as event ids have always been derived
	for _, content := range []string{
		"User ID;Score;Goal Difference;PENALTY\nu;3;−5;+1,5\nv;3;;-",
		"user_id,score,tiebreaks.goal_difference,tiebreaks.penalty\nu,3,–5,1.5\nv,3,DNF,",
		`{"user_id":"u","score":3,"goalDifference":-5,"penalty":"1½"}` + "\n" + `{"user_id":"v","score":3}`,
		`[{"user_id":"u","score":3,"tiebreaks":{"goal_difference":-5,"penalty":1.5}},` +
			`{"user_id":"v","score":3,"tiebreaks":{"penalty":null}}]`,
	} {
		rows, err := readRows(content, o)
		require.NoError(t, err)
		require.Equal(t, []string{want, withoutValues}, []string{rows[0].Content(), rows[1].Content()}, content)
	}
	require.Contains(t, describe("user_id,score,goal_difference\nu,3,x", o), `goal_difference "x" is not a number`)
	require.Contains(t, describe("user_id,score,Penalty,PENALTY\nu,3,1,1", o), "are both named")
}

func TestAWorkbookHasTiebreaksToo(t *testing.T) {
	b := newBook(t)
	b.texts("Sheet1", "A1", "user_id", "score", "Net Rate")
	b.texts("Sheet1", "A2", "u", "3")
	b.number("C2", -1.234, custom("+0.0;(0.0)"))
	file, err := Open(sectionOf(b.content()), Options{Columns: Columns{Tiebreaks: []TiebreakColumn{{Name: "net_rate"}}}})
	require.NoError(t, err)
	defer file.Close()
	require.Equal(t, map[string]int{"net_rate": 3}, file.TiebreakDecimals())
	var values []string
	for row, err := range file.Rows() {
		require.NoError(t, err)
		values = append(values, row.Draft.Values.String())
	}
	require.Equal(t, []string{`{"net_rate":-1.234}`}, values)
}

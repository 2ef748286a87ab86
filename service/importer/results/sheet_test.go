package results

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestAFormulaThatWasNeverCalculatedRefusesTheWorkbook(t *testing.T) {
	const refusal = "^refused: line 2: .*never calculated; open the workbook.*save it"
	const header = `<row><c t="str"><v>user_id</v></c><c t="str"><v>score</v></c><c t="str"><v>penalty</v></c></row>`
	for penalty, want := range map[string]string{
		`<c><f>D2*20</f><v/></c>`:             refusal,
		`<c t="str"><f>D2*20</f></c>`:         refusal,
		`<c><f t="shared" si="0"/></c>`:       refusal,
		`<c><f>D2*20</f><v>0</v></c>`:         "^u 5$",
		`<c t="str"><f>""</f><v></v></c>`:     "^u 5$",
		`<c><v>3</v></c><c><f>A1</f><v/></c>`: "^u 5 penalty 3$",
	} {
		content := rawWorkbook(t, header+`<row><c t="s"><v>0</v></c><c><v>5</v></c>`+penalty+`</row>`, "u")
		require.Regexp(t, want, describe(content, Options{}), penalty)
	}
}

func TestAZeroThatStandsInForAFormulaRefusesTheWorkbook(t *testing.T) {
	b, recalculate := newBook(t), true
	b.texts("Sheet1", "A1", "user_id", "score")
	b.texts("Sheet1", "A2", "u")
	b.number("B2", 0, excelize.Style{})
	require.NoError(t, b.SetCellFormula("Sheet1", "B2", "5+6"))
	require.NoError(t, b.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &recalculate}))
	require.Regexp(t, "^refused: line 2: .*never calculated", describe(b.content(), Options{}))
}

func TestADurationIsRoundedToTheMillisecond(t *testing.T) {
	b := newBook(t)
	b.texts("Sheet1", "A1", "user_id", "score")
	b.texts("Sheet1", "A2", "u")
	b.number("B2", 1799.9999993/(24*60*60), custom("[h]:mm:ss.000")) // as the difference of two dates leaves it
	b.texts("Sheet1", "A3", "v", "+2.5")
	require.Equal(t, "u 1800 | v 1802.5", describe(b.content(), Options{}))
}

func TestTheEscapesOfAWorkbookAreDecoded(t *testing.T) {
	for stored, want := range map[string]string{
		"crew_x005F_x2025_b":  "crew_x2025_b",
		"d_x000D_\n":          "d",
		"Jo_x000d_\nKay":      "Jo Kay",
		"_xD83D__xDE00_":      "😀",
		"not_x12_an_xZZZZ_id": "not_x12_an_xZZZZ_id",
	} {
		for _, user := range []string{`<c t="s"><v>0</v></c>`, `<c t="inlineStr"><is><t>` + stored + `</t></is></c>`, `<c t="str"><v>` + stored + `</v></c>`} {
			require.Equal(t, want+" 1", describe(rawWorkbook(t, headerXML+`<row>`+user+`<c><v>1</v></c></row>`, stored), Options{}))
		}
	}
}

func TestATimeThatWasStoredAsHoursAndMinutesGetsOneWarning(t *testing.T) {
	for _, style := range []excelize.Style{{NumFmt: 20}, custom("[h]:mm")} {
		b := newBook(t)
		b.texts("Sheet1", "A1", "user_id", "score")
		for _, line := range []string{"2", "3"} {
			b.texts("Sheet1", "A"+line, "u")
			b.number("B"+line, 0.75, style) // typed as 18:00
		}
		rows, err := readRows(b.content(), Options{})
		require.NoError(t, err)
		require.Equal(t, "u 64800", describeRow(rows[0]))
		require.ErrorContains(t, rows[0].Warning, "hours and minutes")
		require.NoError(t, rows[1].Warning)
	}
}

func TestAFormulaThatWasNeverCalculatedIsNotNeededInARowThatIsNoResult(t *testing.T) {
	const result, sum = `<row><c t="s"><v>0</v></c><c><v>5</v></c></row>`, `<c><f>SUM(B2:B2)</f><v/></c>`
	for label, want := range map[string]string{
		`<c t="str"><v>Total</v></c>`: `^u 5 \| line 3: "Total" looks like a sum`,
		`<c/>`:                        `^u 5 \| line 3: has no user_id`,
	} {
		require.Regexp(t, want, describe(rawWorkbook(t, headerXML+result+`<row>`+label+sum+`</row>`, "u"), Options{}))
	}
}

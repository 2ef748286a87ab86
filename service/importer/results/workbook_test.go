package results

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// A book is written by excelize, so that the reader meets another's idea of the format.
type book struct {
	*excelize.File
	t testing.TB
}

func newBook(t testing.TB) book {
	b := book{excelize.NewFile(), t}
	t.Cleanup(func() { b.Close() })
	return b
}

func (b book) texts(sheet, from string, texts ...string) {
	require.NoError(b.t, b.SetSheetRow(sheet, from, &texts))
}

func (b book) number(name string, value float64, style excelize.Style) {
	id, err := b.NewStyle(&style)
	require.NoError(b.t, err)
	require.NoError(b.t, b.SetCellFloat("Sheet1", name, value, -1, 64))
	require.NoError(b.t, b.SetCellStyle("Sheet1", name, name, id))
}

func (b book) content() string {
	content, err := b.WriteToBuffer()
	require.NoError(b.t, err)
	return content.String()
}

func custom(code string) excelize.Style { return excelize.Style{CustomNumFmt: &code} }

func TestANumberIsReadByItsFormat(t *testing.T) {
	const day = 24 * 60 * 60
	for _, c := range []struct {
		value float64
		style excelize.Style
		want  string
	}{
		{1.234, excelize.Style{}, "1.234"},
		{1.234, custom("0.0"), "1.234"},
		{0.30000000000000004, excelize.Style{}, "0.3"},
		{-1500, custom(`#,##0 "yds";[Red]\-#,##0`), "-1500"},
		{97.304 / day, excelize.Style{NumFmt: 47}, "97.304"},
		{97.304 / day, custom("m:ss.000"), "97.304"},
		{1.5, custom("[h]:mm:ss"), "129600"},
	} {
		b := newBook(t)
		b.texts("Sheet1", "A1", "user_id", "score")
		b.number("A2", 7, custom("000"))
		b.number("B2", c.value, c.style)
		require.Equal(t, "007 "+c.want, describe(b.content(), Options{}))
	}
}

func TestASheetAsPeopleLayItOut(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		b := newBook(t)
		require.NoError(t, b.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		b.texts("Sheet1", "A1", "Spring cup")
		b.texts("Sheet1", "B3", "User ID", "Nickname", "Score", "At")
		b.texts("Sheet1", "B4", "007", "", "1,5")
		require.NoError(t, b.SetCellRichText("Sheet1", "C4", []excelize.RichTextRun{{Text: "Z"}, {Text: "oë", Font: &excelize.Font{Bold: true}}}))
		require.NoError(t, b.SetCellValue("Sheet1", "E4", time.Date(2026, time.March, 4, 9, 30, 0, 0, time.UTC)))
		b.number("B6", 123456789012, excelize.Style{})
		b.number("D6", 2, excelize.Style{})
		b.texts("Sheet1", "B7", "bo")
		require.NoError(t, b.SetCellBool("Sheet1", "D7", true))
		require.Equal(t, "007 1.5 at 2026-03-04T09:30:00Z named Zoë | 123456789012 2 | line 7: score is true, which is neither text nor a number",
			describe(b.content(), Options{}))
	}
}

func TestTheSheetIsTheOneWithResults(t *testing.T) {
	b := newBook(t)
	b.texts("Sheet1", "A1", "Notes")
	addResults := func(sheet string) {
		_, err := b.NewSheet(sheet)
		require.NoError(t, err)
		b.texts(sheet, "A1", "user_id", "score")
		b.texts(sheet, "A2", sheet, "1")
	}
	addResults("Old")
	require.NoError(t, b.SetSheetVisible("Old", false))
	addResults("Men")
	require.Equal(t, "Men 1", describe(b.content(), Options{}))

	addResults("Women")
	require.Equal(t, `refused: the sheets "Men" and "Women" both hold results; choose one with --sheet`, describe(b.content(), Options{}))
	require.Equal(t, "Women 1", describe(b.content(), Options{Sheet: "women"}))
	require.Contains(t, describe(b.content(), Options{Sheet: "Juniors"}), `give --sheet one of ["Sheet1" "Old" "Men" "Women"]`)
}

func TestAPercentageInAWorkbookIsReadAsItIsInCSV(t *testing.T) {
	for _, c := range []struct {
		style excelize.Style
		want  string
	}{
		{excelize.Style{NumFmt: 10}, "u 57.5"},
		{custom("0.0%"), "u 57.5"},
		{custom(`0.000"%"`), "u 0.575"}, // The sign is only a text, and multiplies nothing.
	} {
		b := newBook(t)
		b.texts("Sheet1", "A1", "user_id", "score")
		b.texts("Sheet1", "A2", "u")
		b.number("B2", 0.575, c.style)
		require.Equal(t, c.want, describe(b.content(), Options{}))
	}
}

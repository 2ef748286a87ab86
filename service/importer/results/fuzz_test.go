package results

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// FuzzRows gives the reader any bytes as a file.
func FuzzRows(f *testing.F) {
	for _, content := range savedVariants {
		f.Add(content)
	}
	f.Add("user_id;score;penalty;at\na;1,234;5;03/04/2026 9:30 pm\nb;1:37,3;;13-Apr-26")
	f.Add("[\n" + `{"user_id":"a","score":"85%","metadata":{"x":[1]}},{"user_id":7,"score":1e2}` + "\n]")
	f.Add(rawWorkbook(f, headerXML, "u"))
	f.Fuzz(func(t *testing.T, content string) { requireRefusedOrRead(t, content, Options{}) })
}

// FuzzValues puts any texts in the cells of a sound file, so that every run reaches their parsers.
func FuzzValues(f *testing.F) {
	f.Add("1:20:05,3", "+4.25", "1 200", "17. 8. 2026 21.30", "8/17/2026 9:30 PM", uint8(1))
	f.Add("1h02'03\"", "+ 3,5s", "-0", "2026-10-25 02:30", "1786995000000", uint8(6))
	f.Add("8 / 10", "4½", "1e2", "August 17th, 2026 at 9:30pm -0500", "2026年8月17日", uint8(16))
	f.Add("-3", "E", "", "0001-01-01T00:00:00+14:00", "17-Aug-26", uint8(40))
	f.Add("91,5 %", "12,34,567", "１２", "", "Mon, 17 Aug 2026 19:30:00 GMT", uint8(128))
	paris, err := time.LoadLocation("Europe/Paris")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, score, nextScore, penalty, at, nextAt string, flags uint8) {
		requireRefusedOrRead(t, csvOf(t, [][]string{
			{"user_id", "score", "penalty", "at"}, {"a", score, penalty, at}, {"b", nextScore, "", nextAt},
		}), Options{
			Zone:        paris,
			LowerWins:   flags&1 != 0,
			Decimals:    3 * int(flags>>1&1),
			DecimalMark: [...]DecimalMark{"", "", Point, Comma}[flags>>2&3],
			Plus:        [...]PlusMeaning{"", "", PlusGap, PlusSign}[flags>>4&3],
			DateOrder:   [...]DateOrder{"", DayFirst, MonthFirst, YearFirst}[flags>>6],
		})
	})
}

// FuzzWorkbook zips the parts itself, since a checksum would stop every mutation before the XML.
func FuzzWorkbook(f *testing.F) {
	const (
		book = `<workbook><workbookPr date1904="1"/><calcPr fullCalcOnLoad="1"/>` +
			`<sheets><sheet name="S" id="r1"/><sheet name="H" state="hidden" id="r1"/></sheets></workbook>`
		relations = `<all><Relationship Id="r1" Target="s.xml"/><Relationship Type="a/styles" Target="f.xml"/>` +
			`<Relationship Type="a/sharedStrings" Target="/xl/t.xml"/></all>`
		styles = `<s><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/><numFmt numFmtId="165" formatCode="000"/></numFmts>` +
			`<cellXfs><xf numFmtId="165"/><xf numFmtId="164"/><xf numFmtId="22"/><xf numFmtId="10"/></cellXfs></s>`
		texts = `<sst><si><t>u_x000D_</t></si><si><r><t>a</t></r><r><t>t</t></r></si></sst>`
		head  = `<w><dimension ref="A1:C3"/><row><c t="str"><v>user_id</v></c><c t="inlineStr"><is><t>score</t></is></c>`
	)
	f.Add(book, relations, styles, texts, head+`<c t="s"><v>1</v></c></row>`+
		`<row r="3"><c r="A3" t="s"><v>0</v></c><c r="B3" s="1"><v>1.5</v></c><c s="2"><v>44000.25</v></c></row></w>`)
	f.Add(book, relations, styles, "", head+`</row><row><c><v>7</v></c><c s="3"><f>A1</f><v>0.5</v></c></row></w>`)
	f.Fuzz(func(t *testing.T, book, relations, styles, texts, sheet string) {
		var content strings.Builder
		archive := zip.NewWriter(&content)
		for _, part := range [][2]string{
			{"xl/workbook.xml", book}, {"xl/_rels/workbook.xml.rels", relations},
			{"xl/f.xml", styles}, {"xl/t.xml", texts}, {"xl/s.xml", sheet},
		} {
			if part[1] == "" {
				continue
			}
			w, err := archive.CreateHeader(&zip.FileHeader{Name: part[0], Method: zip.Store})
			require.NoError(t, err)
			_, err = io.WriteString(w, part[1])
			require.NoError(t, err)
		}
		require.NoError(t, archive.Close())
		requireRefusedOrRead(t, content.String(), Options{})
	})
}

// requireRefusedOrRead holds that a refusal has a message, that each row has a line of its
// own, and that a row which was read means the same when it is written out cleanly.
func requireRefusedOrRead(t *testing.T, content string, o Options) {
	rows, err := readRows(content, o)
	if err != nil {
		require.NotEmpty(t, err.Error())
	}
	line := 0
	for _, row := range rows {
		require.Greater(t, row.Line, line)
		if line = row.Line; row.Err == nil && row.Draft.Check() == nil {
			requireRoundTrip(t, row.Draft)
		}
	}
}

func csvOf(t *testing.T, records [][]string) string {
	var content strings.Builder
	require.NoError(t, csv.NewWriter(&content).WriteAll(records))
	return content.String()
}

// requireRoundTrip writes the values as JSON's texts, where no id is taken for a total or a lost name.
func requireRoundTrip(t *testing.T, d ranking.Draft) {
	d.UserID = strings.TrimSpace(d.UserID) // Only our export keeps spaces.
	if d.UserID == "" {
		return
	}
	var at string
	if d.AtGiven {
		at = d.At.String()
	}
	clean, err := json.Marshal(map[string]string{
		"user_id": d.UserID, "score": d.Score.String(), "penalty": strconv.FormatInt(d.Penalty, 10), "task": d.Task,
		"at": at, "event_id": d.EventID, "replaces": d.TargetID, "metadata": string(d.Metadata),
	})
	require.NoError(t, err)
	again, err := readRows(string(clean), Options{DecimalMark: Point})
	require.NoError(t, err)
	require.Len(t, again, 1)
	require.NoError(t, again[0].Err)
	require.Equal(t, d, again[0].Draft)
}

package results

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func sectionOf(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

func readRows(content string, o Options) (rows []Row, err error) {
	file, err := Open(sectionOf(content), o)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for row, err := range file.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// describe spells out a file's rows, or the error that ends it.
func describe(content string, o Options) string {
	rows, err := readRows(content, o)
	if err != nil {
		return "refused: " + err.Error()
	}
	var list []string
	for _, row := range rows {
		list = append(list, describeRow(row))
	}
	return strings.Join(list, " | ")
}

func describeRow(row Row) string {
	if row.Err != nil {
		return (&LineError{row.Line, row.Err}).Error()
	}
	d := row.Draft
	text := d.UserID + " " + d.Score.String()
	if d.Penalty != 0 {
		text += fmt.Sprint(" penalty ", d.Penalty)
	}
	if d.AtGiven {
		text += " at " + d.At.String()
	}
	for _, optional := range [][2]string{{"task", d.Task}, {"id", d.EventID}, {"replaces", d.TargetID}, {"named", row.Nickname}} {
		if optional[1] != "" {
			text += " " + optional[0] + " " + optional[1]
		}
	}
	return text
}

const cleanRows = "007 1234.5 named Zoë | bo -2"

var savedVariants = map[string]string{
	"clean":                 "user_id,nickname,score\n007,Zoë,1234.5\nbo,,-2\n",
	"no last newline":       "user_id,nickname,score\n007,Zoë,1234.5\nbo,,-2",
	"BOM and CRLF":          "\ufeffuser_id,nickname,score\r\n007,Zoë,1234.5\r\nbo,,-2\r\n",
	"CR":                    "user_id,nickname,score\r007,Zoë,1234.5\rbo,,-2\r",
	"semicolons":            "user_id;nickname;score\n007;Zoë;1.234,5\nbo;;-2\n",
	"sep line":              "sep=;\nuser_id;nickname;score\n007;Zoë;1234,5\nbo;;-2\n",
	"tabs":                  "user_id\tnickname\tscore\n007\tZoë\t1\u202f234,50\nbo\t\t\u22122\n",
	"pipes":                 "user_id|nickname|score\n007|Zoë|1'234.5\nbo||-2\n",
	"quotes":                `"user_id","nickname","score"` + "\n" + `"007","Zoë","1,234.5"` + "\n" + `"bo","","-2"`,
	"a Markdown fence":      "```csv\nuser_id,nickname,score\n007,Zoë,1234.5\nbo,,-2\n```\n",
	"spaces":                "user_id , nickname , score\n 007, \"Zoë\", 1234.5 \nbo , , -2\n",
	"letter case":           "User ID,NICKNAME,Score\n007,Zoë,1234.5\nbo,,-2\n",
	"title":                 "[Final] Spring cup; day 2\n\"Score, by user\",,\n\nuser_id,nickname,score\n007,Zoë,1234.5\nbo,,-2\n",
	"blank rows":            "\nuser_id,nickname,score\n\n007,Zoë,1234.5\n,,\n  \nbo,,-2\n,,\n\n",
	"header on each page":   "user_id,nickname,score\n007,Zoë,1234.5\nuser_id,nickname,score\nbo,,-2\n",
	"other columns":         "score,note,user_id,nickname,,\n1234.5,\"two\nlines\",007,Zoë,,\n-2,5\" nail,bo\n",
	"trailing delimiters":   "user_id,nickname,score\n007,Zoë,1234.5,\nbo,,-2,,\n",
	"space after a quote":   "user_id,nickname,score\n\"007\" ,\"Zoë\" ,\"1234.5\" \nbo,,-2\n",
	"JSON keys in any case": "# Round 1\n" + `{"user_id":"007","score":1234.5,"Nickname":"Zoë"}` + "\n" + `{"User_ID":"bo","SCORE":-2,"nickname":""}`,
	"a time":                "user_id,nickname,score\n007,Zoë,20:34.5\nbo,,-0:02\n",
	"JSON Lines":            `{"user_id":"007","score":1234.5,"nickname":"Zo\u00eb"}` + "\n\n" + `{"score":"-2","user_id":"bo","nickname":null,"x":[1]}`,
}

func TestAFileGivesTheSameRowsHoweverItWasSaved(t *testing.T) {
	for name, content := range savedVariants {
		require.Equal(t, cleanRows, describe(content, Options{}), name)
	}
}

func TestEncodings(t *testing.T) {
	clean := savedVariants["clean"]
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	require.Equal(t, cleanRows, describe(utf16, Options{}))

	western, err := charmap.Windows1252.NewEncoder().String(clean)
	require.NoError(t, err)
	require.Equal(t, cleanRows, describe(western, Options{Encoding: "windows-1252"}))
	for _, encoding := range []string{"", "utf-8"} {
		require.Regexp(t, "^refused: line 2: .*not UTF-8.*--encoding", describe(western, Options{Encoding: encoding}))
	}
	require.Contains(t, describe(clean, Options{Encoding: "klingon"}), `--encoding "klingon" is unknown`)
}

func TestColumns(t *testing.T) {
	for _, c := range []struct {
		name, content string
		options       Options
		want          string
	}{
		{"every field", "event_id,task,at,penalty,score,user_id,replaces\ne2,A,2026-08-17T09:30:00Z,20,1,mary,e1", Options{},
			"mary 1 penalty 20 at 2026-08-17T09:30:00Z task A id e2 replaces e1"},
		{"named", "BIB,Time,TIME\n7,1,2", Options{Columns: Columns{User: "bib", Score: "TIME"}}, "7 2"},
		{"a user named Total", "user_id,score\nTotal,1", Options{KeepTotals: true}, "Total 1"},
		{"a wrapped nickname", "user_id,score,nickname\nu,1,\"Jo\r\nLee\"", Options{}, "u 1 named Jo Lee"},
		{"a score that settles a penalty", "user_id;score;penalty\nu;1,5;1.200", Options{}, "u 1.5 penalty 1200"},
		{"a delimiter", "user_id~score\na,b~1", Options{Delimiter: '~'}, "a,b 1"},
		{"a late JSON key", `{"user_id":7,"score":1}` + "\n" + `{"user_id":8,"score":1e2,"task":"A"}`, Options{}, "7 1 | 8 100 task A"},
		{"an apostrophe of the user's own", "user_id,score\n'-a,1", Options{}, "'-a 1"},
		{"our export, padded", "rank,user_id,nickname,score,penalty,achieved_at\n1, a ,,1,0,", Options{}, "a 1"},
		{"our export, saved again", "User_ID;Rank;Nickname;Score;Penalty;Achieved_At\n'-a;1;'=1+1;1,5;0;2026-08-17 09:30", Options{},
			"-a 1.5 at 2026-08-17T09:30:00Z named =1+1"},
	} {
		require.Equal(t, c.want, describe(c.content, c.options), c.name)
	}
}

func TestScores(t *testing.T) {
	for _, c := range []struct {
		column    string // values, parted by spaces
		delimiter string
		options   Options
		want      string
	}{
		{column: "1:37.304 00:44:48,7 115:25 1:00:00", want: "97.304 2688.7 6925 3600"},
		{column: "+5 .5 1E+03 007 12,34,567 0,125 １２", want: "5 0.5 1000 7 1234567 0.125 12"},
		{column: "1,234 2,5", want: "1.234 2.5"},
		{column: "1,234 2.5", want: "1234 2.5"},
		{column: "1.234 1.234.567", want: "1234 1234567"},
		{column: "1,234", options: Options{DecimalMark: Point}, want: "1234"},
		{column: "1,234", options: Options{DecimalMark: Comma}, want: "1.234"},
		{column: "97.304", delimiter: ",", options: Options{Decimals: 3}, want: "97.304"},
		{column: `97.304 "1,5"`, delimiter: ",", options: Options{Decimals: 3, DecimalMark: Comma}, want: "97304 1.5"},
	} {
		delimiter := cmp.Or(c.delimiter, ";")
		content := "user_id" + delimiter + "score" + strings.ReplaceAll(" "+c.column, " ", "\nu"+delimiter)
		require.Equal(t, "u "+strings.ReplaceAll(c.want, " ", " | u "), describe(content, c.options), c.column)
	}
}

func TestOneDecimalCommaDoesNotMultiplyTheOtherScores(t *testing.T) {
	require.Regexp(t, `^refused: line 2: score "97.304" is ambiguous.*--decimal-mark`, describe("user_id,score\na,97.304\nb,\"98,5\"", Options{Decimals: 3}))
}

func TestDates(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	require.NoError(t, err)
	for _, written := range []string{
		"2026-08-17T19:30:00Z", "2026-08-17T21:30:00+02:00", "2026-08-17 14:30:00 -0500", "2026-08-17 19:30 UTC",
		"2026-08-17 21:30", "2026/8/17 21:30:00.000", "17.08.2026 21:30", "17. 8. 2026 21.30", "8/17/2026 9:30 PM",
		"17-Aug-26 21:30", "August 17th, 2026 at 9:30pm", "Mon, 17 Aug 2026 19:30:00 GMT", "2026年8月17日 21:30",
		"1786995000", "1786995000000",
	} {
		require.Equal(t, "u 1 at 2026-08-17T19:30:00Z", describe("user_id;score;at\nu;1;"+written, Options{Zone: paris}), written)
	}
	require.Equal(t, "u 1 at 2026-08-17T00:00:00Z", describe("user_id,score,at\nu,1,26-Aug-17", Options{DateOrder: YearFirst}))
	const unclear = "user_id,score,at\nu,1,03/04/2026"
	require.Equal(t, "u 1 at 2026-04-03T00:00:00Z", describe(unclear, Options{DateOrder: DayFirst}))
	require.Equal(t, "u 1 at 2026-03-04T00:00:00Z | v 1 at 2026-03-13T00:00:00Z", describe(unclear+"\nv,1,03/13/2026", Options{}))

	require.Regexp(t, "^refused: line 2: .*showed it twice.*--time-zone", describe("user_id,score,at\nu,1,2026-10-25 02:30", Options{Zone: paris}))
	require.Regexp(t, "^line 2: .*skipped it", describe("user_id,score,at\nu,1,2026-03-29 02:30", Options{Zone: paris}))
}

func TestABadRowNamesItsLineAndSparesTheOthers(t *testing.T) {
	for row, want := range map[string]string{
		"u,soon":             `score "soon" is not a number`,
		"u,1:75":             `score "1:75" is not a number`,
		"u,NaN":              `score "NaN" is not a number`,
		"Total:,3":           `"Total:" looks like a sum of other rows; if it is a user, pass --keep-totals`,
		"u,":                 `has no score`,
		",1":                 `has no user_id`,
		"u,1e30":             `score must have at most 15 digits`,
		"u,1,0.5":            `penalty must be a whole number`,
		"u,1,0,2026-02-30":   `at "2026-02-30" is not a date`,
		"u,1,5,0,2026-02-03": `has 5 values and the header has 4`,
		`"u"x,1`:             `a value that opens with " does not end`,
	} {
		rows, err := readRows("Title\nuser_id,score,penalty,at\n\n"+row+"\ngood,2", Options{})
		require.NoError(t, err, row)
		require.Len(t, rows, 2, row)
		require.Contains(t, describeRow(rows[0]), "line 4: "+want)
		require.Equal(t, "good 2", describeRow(rows[1]))
	}
	require.Regexp(t, `^a 1 \| line 2: is not one JSON object`, describe(`{"user_id":"a","score":1}`+"\nnull", Options{}))
	require.Regexp(t, `^a 1 \| line 2: is not one JSON object.* \| line 3: score is true`,
		describe(`{"user_id":"a","score":1}`+"\n"+`{"user_id":`+"\n"+`{"user_id":"b","score":true}`, Options{}))
}

func TestARefusedFileNamesTheCauseAndTheFix(t *testing.T) {
	for content, want := range map[string]string{
		"user_id;score\na;5\nb;1,234":                                  `line 3: score "1,234" is ambiguous; pass --decimal-mark point for 1234, or --decimal-mark comma for 1.234`,
		"user_id,score\na,1.000":                                       `line 2: score "1.000" is ambiguous`,
		"user_id;score\na;1,234\nb;1,5\nc;1.5":                         `line 2: score "1,234" is ambiguous`,
		"user_id,score,at\na,1,03/04/2026":                             `line 2: at "03/04/2026" is ambiguous; pass --date-order dmy for 3 April 2026, or --date-order mdy for 4 March 2026`,
		"Title\nuser_id;Time\na;1":                                     `found no column "score" (name it with --score-column); line 2 has ["user_id" "Time"]`,
		"Bib,Time\n\"two\nlines\",1":                                   `found no column "user_id" (name it with --user-column) or "score"`,
		"user_id,score,nickname\na,1,\"Ann\nb,2,Bob\nc,3,Cy\"\nd,4,Di": `line 2: a value that opens with " runs over what look like whole rows`,
		"user_id,score,score\na,1,2":                                   `columns 2 and 3 are both named "score"`,
		"user_id,score\n\"a,1\nb,2\nc,3":                               `line 2: a value that opens with " does not end`,
		"{\n  \"user_id\": \"a\", \"score\": 1\n}":                     "JSON Lines has one on each line",
		"":                        "the file is empty",
		"\xD0\xCF\x11\xE0":        "old .xls workbook",
		"PK\x03\x04 and cut off.": "the workbook is damaged",
	} {
		_, err := readRows(content, Options{})
		require.ErrorContains(t, err, want)
	}
}

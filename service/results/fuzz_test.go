package results

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// FuzzRows holds that any bytes are refused or read, and that a row which was
// read means the same when it is written out cleanly and read again.
func FuzzRows(f *testing.F) {
	for _, content := range savedVariants {
		f.Add(content, false)
	}
	f.Add("user_id;score;penalty;at\na;1,234;5;03/04/2026 9:30 pm\nb;1:37,3;;13-Apr-26", false)
	f.Add(rawWorkbook(f, headerXML, "u"), false)
	f.Add(`<row r="3"><c r="A3" t="s"><v>0</v></c><c r="B3" s="1"><v>1.5</v></c></row>`, true)
	f.Fuzz(func(t *testing.T, content string, isSheet bool) {
		if isSheet { // or a checksum would stop every mutation before the XML
			content = rawWorkbook(t, headerXML+content, "u")
		}
		rows, err := readRows(content, Options{})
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
	})
}

func requireRoundTrip(t *testing.T, d ranking.Draft) {
	d.UserID = strings.TrimSpace(d.UserID) // only our export keeps spaces
	var at string
	if d.AtGiven {
		at = d.At.String()
	}
	var clean strings.Builder
	require.NoError(t, csv.NewWriter(&clean).WriteAll([][]string{
		{"user_id", "score", "penalty", "task", "at", "event_id", "replaces"},
		{d.UserID, d.Score.String(), strconv.FormatInt(d.Penalty, 10), d.Task, at, d.EventID, d.TargetID},
	}))
	again, err := readRows(clean.String(), Options{DecimalMark: Point})
	require.NoError(t, err)
	require.Equal(t, []Row{{Line: 2, Draft: d}}, again)
}

package site

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// Leagues follows the list of leagues to its end, and returns each as "ID TOTAL".
func (s *Site) Leagues(query string) (lines []string) {
	type list struct {
		Leagues []struct {
			League string
			Total  int
		}
		NextCursor string `json:"next_cursor"`
	}
	for cursor, more := "", true; more; more = cursor != "" {
		page := testkit.Decode[list](s.Get(Contest + "/leagues?" + query + "&cursor=" + cursor).Expect(http.StatusOK))
		for _, l := range page.Leagues {
			lines = append(lines, fmt.Sprint(l.League, " ", l.Total))
		}
		cursor = page.NextCursor
	}
	return lines
}

// ExportByLeague returns each entry of an export by league as "ID 1 mary 130".
func (s *Site) ExportByLeague(query string) (lines []string) {
	for line := range strings.Lines(s.Get(Contest + "/export?by=league&format=jsonl&" + query).Expect(http.StatusOK).Body) {
		var e struct {
			testkit.Entry
			League string
		}
		require.NoError(s.T, json.Unmarshal([]byte(line), &e))
		lines = append(lines, fmt.Sprint(e.League, " ", testkit.Entries{e.Entry}))
	}
	return lines
}

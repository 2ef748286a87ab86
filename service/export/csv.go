package export

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

const leagueColumn, tierColumn, metadataColumn = "league", "tier", "metadata"

func writeCSV(w *bufio.Writer, c chunk) error {
	var sums []string
	for _, t := range c.contest.Tiebreaks {
		if t.By == ranking.BySum {
			sums = append(sums, t.Name)
		}
	}
	var records [][]string
	add := func(record []string, league, tier, metadata string) {
		if c.query.OfLeagues {
			record = append(record, league, results.AsText(tier))
		}
		if c.metadata != nil {
			record = append(record, metadata)
		}
		records = append(records, record)
	}
	if c.offset == 0 {
		add(csvHeader(sums, c.query.OfLeagues), leagueColumn, tierColumn, metadataColumn)
	}
	for i, r := range c.Entries {
		league, tier := c.leagueOf(i)
		add(csvRow(c, r, sums), league, tier, string(c.metadata[r.Seq]))
	}
	return csv.NewWriter(w).WriteAll(records)
}

// csvHeader puts the summed tie-breaks after the penalty. One that has the name of a fixed column is headed
// as in "tiebreaks.rank", since a reader that finds columns by name would take one for the other.
func csvHeader(sums []string, byLeague bool) []string {
	headings := make([]string, len(sums))
	for i, name := range sums {
		folded := strings.ToLower(strings.TrimSpace(name))
		isOfLeague := byLeague && (folded == leagueColumn || folded == tierColumn)
		if folded == metadataColumn || isOfLeague || slices.Contains(results.ExportColumns, folded) {
			for name = "tiebreaks." + name; slices.Contains(sums, name); {
				name = "tiebreaks." + name
			}
		}
		headings[i] = results.AsText(name)
	}
	at := slices.Index(results.ExportColumns, "penalty") + 1
	return slices.Concat(results.ExportColumns[:at], headings, results.ExportColumns[at:])
}

func csvRow(c chunk, r ranking.Ranked, sums []string) []string {
	rank := ""
	if !r.IsUnranked() {
		rank = strconv.FormatInt(r.Rank, 10)
	}
	row := make([]string, 0, len(results.ExportColumns)+len(sums)+1)
	row = append(row, rank, results.AsText(r.UserID), results.AsText(c.profiles[r.UserID].Nickname),
		c.contest.Points(r.Score).String(), strconv.FormatInt(r.Penalty, 10))
	values := c.contest.SumsOf(r.Key)
	for _, name := range sums {
		sum, _ := values.Get(name)
		row = append(row, sum.String())
	}
	return append(row, r.AchievedAt.String())
}

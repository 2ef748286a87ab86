package export

import (
	"bufio"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// writeLines writes each entry as a page shows it. Unlike in CSV, no text is altered for a spreadsheet's sake.
func writeLines(w *bufio.Writer, c chunk) error {
	for i, e := range c.Entries {
		row := read.Row{
			Ranked: e, Profile: c.profiles[e.UserID], Cells: c.cells[e.UserID],
			Metadata: c.metadata[e.Seq], Totals: c.totals,
		}
		line := row.AppendJSON(w.AvailableBuffer(), c.contest)
		if league, tier := c.leagueOf(i); league != "" {
			line = wire.AppendString(append(line[:len(line)-1], `,"league":`...), league)
			line = append(wire.AppendString(append(line, `,"tier":`...), tier), '}')
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}

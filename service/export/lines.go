package export

import (
	"bufio"

	"github.com/leaderboard-dev/leaderboard/service/read"
)

// writeLines writes each entry as a page shows it. Unlike in CSV, no text is altered for a spreadsheet's sake.
func writeLines(w *bufio.Writer, c chunk) error {
	for _, e := range c.Entries {
		row := read.Row{
			Ranked: e, Profile: c.profiles[e.UserID], Cells: c.cells[e.UserID],
			Metadata: c.metadata[e.Seq], Totals: c.totals,
		}
		if _, err := w.Write(append(row.AppendJSON(w.AvailableBuffer(), c.contest), '\n')); err != nil {
			return err
		}
	}
	return nil
}

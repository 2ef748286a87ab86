package results

import "strings"

// ExportColumns are the header that `leaderboard export` writes.
var ExportColumns = []string{"rank", "user_id", "nickname", "score", "penalty", "achieved_at"}

// AsText keeps a spreadsheet from running or trimming a cell. A leading
// apostrophe gets one too, so that [fromText] can always take the first away.
func AsText(cell string) string {
	if strings.IndexAny(cell, "=+-@' ") == 0 {
		return "'" + cell
	}
	return cell
}

func fromText(cell string) string {
	if rest := strings.TrimPrefix(cell, "'"); AsText(rest) == cell {
		return rest
	}
	return cell
}

package results

import "strings"

// ExportColumns are the header that `leaderboard export` writes.
var ExportColumns = []string{"rank", "user_id", "nickname", "score", "penalty", "achieved_at"}

// AsText prefixes an apostrophe to a cell that a spreadsheet would run as a formula or trim.
// A cell that begins with an apostrophe gets one too, so that [fromText] can undo it.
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

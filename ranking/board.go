package ranking

import "strings"

// A View is one of the ways in which a contest's events are seen.
type View uint8

// The views.
const (
	Live View = iota
)

var viewNames = [...]string{Live: "live"}

// A Board is a filter on a contest's events. The zero Board is the live
// overall board, which every event passes.
type Board struct {
	View     View
	Period   string
	Division string
}

// Overall is the board that ranks every event.
var Overall Board

// String returns the name under which b is stored, such as "live|2026-08|KR".
func (b Board) String() string { return viewNames[b.View] + "|" + b.Period + "|" + b.Division }

// ParseBoard is the inverse of [Board.String].
func ParseBoard(name string) Board {
	var b Board
	view, rest, _ := strings.Cut(name, "|")
	b.Period, b.Division, _ = strings.Cut(rest, "|")
	for v, known := range viewNames {
		if view == known {
			b.View = View(v)
		}
	}
	return b
}

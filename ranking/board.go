package ranking

import (
	"sort"
	"strings"
)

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

// A Slice is a run of consecutive entries of a board, all of one moment.
type Slice struct {
	Total   int64 // entries on the whole board
	Offset  int64 // entries before the first
	Entries []Entry
}

// More reports whether the board goes on after s.
func (s Slice) More() bool {
	return len(s.Entries) > 0 && s.Offset+int64(len(s.Entries)) < s.Total
}

// A Window is the part of a board that a page shows.
type Window struct {
	Limit int
	After Key // the zero Key, which no entry has, stands for the top
}

// Cut returns the window's part of a slice that begins at the top. It reports
// false if the window may reach beyond the slice.
func (s Slice) Cut(w Window) (Slice, bool) {
	from := 0
	if w.After != (Key{}) {
		from = sort.Search(len(s.Entries), func(i int) bool { return s.Entries[i].Compare(w.After) > 0 })
	}
	to := min(from+w.Limit, len(s.Entries))
	covered := to-from == w.Limit || int64(len(s.Entries)) == s.Total
	return Slice{Total: s.Total, Offset: int64(from), Entries: s.Entries[from:to]}, covered
}

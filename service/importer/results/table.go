package results

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A table yields its records from the first each time it is ranged over. An
// error is the last thing that it yields.
type table = iter.Seq2[record, error]

// tableOf makes a table of a function that emits records until emit returns false.
func tableOf(read func(emit func(record) bool) error) table {
	return func(yield func(record, error) bool) {
		if err := read(func(r record) bool { return r.isBlank() || yield(r, nil) }); err != nil {
			yield(record{}, err)
		}
	}
}

type record struct {
	line  int
	cells []cell
	err   error // why the line could not be cut into cells

	followsHeader bool // it comes just after the header, or after a repeat of it
}

// at returns the cell in a column, which is blank if the record ends before it.
func (r record) at(column int) cell {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return cell{}
}

// isTitle reports whether a record has one value only, as the title of a section has.
func (r record) isTitle() bool {
	first := slices.IndexFunc(r.cells, func(c cell) bool { return c.trimmed() != "" })
	return first >= 0 && allBlank(r.cells[first+1:])
}

// isFence reports whether a record ends a block of Markdown, from which the file was copied.
func (r record) isFence() bool { return len(r.cells) == 1 && r.cells[0].trimmed() == "```" }

func (r record) isBlank() bool { return r.err == nil && allBlank(r.cells) }

func allBlank(cells []cell) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool { return c.trimmed() != "" })
}

// A cellKind is the type that the file's format gives a value. In CSV every cell is text.
type cellKind int

const (
	textCell         cellKind = iota
	numberCell                // with a point and no grouping, and perhaps a % after it
	durationCell              // a number of seconds, written like a numberCell
	hoursCell                 // a durationCell that is shown as hours and minutes
	uncalculatedCell          // a formula whose result is not stored
	unusableCell              // a formula's error, a boolean, a JSON object or array
)

type cell struct {
	text string
	kind cellKind
}

func (c cell) trimmed() string { return strings.TrimSpace(c.text) }

func (c cell) isBlankOrDash() bool { return strings.Trim(c.trimmed(), "-–—−") == "" }

// checkKind refuses a cell that has neither text nor a number.
func (c cell) checkKind(name string) error {
	switch {
	case c.kind == uncalculatedCell:
		return fmt.Errorf("%s %w", name, errUncalculated)
	case c.kind == unusableCell && c.text != "":
		return fmt.Errorf("%s is %.40s, which is neither text nor a number", name, c.text)
	}
	return nil
}

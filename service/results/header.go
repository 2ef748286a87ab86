package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Columns name the columns to read. An empty name stands for the field's own,
// and then only the user and the score must be there.
type Columns struct {
	User, Score, Penalty, Task, At, EventID, Replaces, Nickname string
}

type field int

const (
	userField field = iota
	scoreField
	penaltyField
	taskField
	atField
	eventIDField
	replacesField
	nicknameField
	fieldCount
)

var fields = [fieldCount]struct{ name, flag string }{
	{"user_id", "--user-column"}, {"score", "--score-column"}, {"penalty", "--penalty-column"},
	{"task", "--task-column"}, {"at", "--at-column"}, {"event_id", "--event-id-column"},
	{"replaces", "--replaces-column"}, {"nickname", "--nickname-column"},
}

func (c Columns) byField() [fieldCount]string {
	return [...]string{c.User, c.Score, c.Penalty, c.Task, c.At, c.EventID, c.Replaces, c.Nickname}
}

const absent = -1

// A header says where in a table the fields are.
type header struct {
	table     table
	delimiter rune // zero unless the table is CSV
	line      int
	names     []string
	column    [fieldCount]int // or absent

	isExport   bool // ours, perhaps saved again by a spreadsheet
	isVerbatim bool // ours, as we wrote it
}

// A noHeaderError describes the record that came closest to being the header.
type noHeaderError struct {
	line    int
	names   []string
	found   int
	missing []string
}

func (e *noHeaderError) Error() string {
	if e.names == nil {
		return "found no header: the file is empty, or a quote is left open"
	}
	const maxShown = 40
	return fmt.Sprintf("found no column %s; line %d has %.40q",
		strings.Join(e.missing, " or "), max(e.line, 1), e.names[:min(len(e.names), maxShown)])
}

func (e *noHeaderError) orCloser(other *noHeaderError) *noHeaderError {
	if cmp.Or(cmp.Compare(other.found, e.found), cmp.Compare(len(other.names), len(e.names))) > 0 {
		return other
	}
	return e
}

// findHeaders returns the header of each table that has one, and an error if
// none has. Delimiters are by table, and nil for a format that has none.
func findHeaders(tables []table, delimiters []rune, columns Columns) (map[int]header, error) {
	headers, closest := map[int]header{}, &noHeaderError{}
	var broken error
	for i, t := range tables {
		h := header{table: t}
		if delimiters != nil {
			h.delimiter = delimiters[i]
		}
		err := h.find(columns)
		if miss, ok := errors.AsType[*noHeaderError](err); ok {
			closest = closest.orCloser(miss)
		} else if err == nil {
			headers[i] = h
		} else if !errors.Is(err, errQuote) || len(tables) == 1 { // any wrong delimiter breaks quotes
			broken = cmp.Or(broken, err)
		}
	}
	if len(headers) == 0 {
		return nil, cmp.Or(broken, error(closest))
	}
	return headers, nil
}

// find takes the first record that has every required column.
func (h *header) find(columns Columns) error {
	closest, titles := &noHeaderError{}, 0
	for r, err := range h.table {
		if err != nil {
			return err
		}
		err = h.match(r, columns)
		miss, ok := errors.AsType[*noHeaderError](err)
		if !ok {
			return err
		}
		closest = closest.orCloser(miss)
		if titles++; titles > MaxTitleRows {
			break
		}
	}
	return closest
}

func (h *header) match(r record, columns Columns) error {
	h.line, h.names = r.line, nil
	for _, c := range r.cells {
		h.names = append(h.names, c.trimmed())
	}
	h.isExport = h.line != jsonHeaderLine && !slices.ContainsFunc(ExportColumns, func(name string) bool { return h.columnsNamed(name) == nil })
	h.isVerbatim = h.isExport && h.delimiter == ',' &&
		slices.EqualFunc(r.cells[:len(ExportColumns)], ExportColumns, func(c cell, name string) bool { return c.text == name })
	if h.isExport && h.columnsNamed("at") == nil {
		columns.At = cmp.Or(columns.At, "achieved_at")
	}
	miss := &noHeaderError{line: r.line, names: h.names}
	var twice error
	for f, given := range columns.byField() {
		name := cmp.Or(given, fields[f].name)
		matches := h.columnsNamed(name)
		h.column[f] = absent
		switch {
		case len(matches) > 1:
			twice = fmt.Errorf("columns %d and %d are both named %q; rename one", matches[0]+1, matches[1]+1, name)
		case len(matches) == 1:
			h.column[f] = matches[0]
			miss.found++
		case given != "" || field(f) <= scoreField:
			miss.missing = append(miss.missing, fmt.Sprintf("%q (name it with %s)", name, fields[f].flag))
		}
	}
	if miss.missing != nil {
		return miss
	}
	return twice
}

// columnsNamed prefers the exact spelling, so that a flag can tell "Time" from "TIME".
func (h *header) columnsNamed(name string) []int {
	var exact, loose []int
	want := foldName(name)
	for i, have := range h.names {
		if have == name {
			exact = append(exact, i)
		} else if foldName(have) == want {
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

// foldName makes "User ID", "userId" and "user_id" one name.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

// Fields says which column each field is read from, as in `score from "Time"`.
func (h *header) Fields() []string {
	var list []string
	for f, column := range h.column {
		if column != absent {
			list = append(list, fmt.Sprintf("%s from %q", fields[f].name, h.names[column]))
		}
	}
	return list
}

// body is the table below the header, without the header's repeats.
func (h *header) body() table {
	return func(yield func(record, error) bool) {
		for r, err := range h.table {
			if err == nil && (r.line <= h.line || h.isRepeatedBy(r)) {
				continue
			}
			if h.delimiter != 0 && len(r.cells) > len(h.names) && !allBlank(r.cells[len(h.names):]) {
				r.err = fmt.Errorf("has %d values and the header has %d; put quotes around a value that holds %q",
					len(r.cells), len(h.names), h.delimiter)
			}
			if h.delimiter != 0 && slices.ContainsFunc(r.cells, h.holdsRows) {
				r, err = record{}, &LineError{r.line, errors.New(`a value that opens with " runs over what look like whole rows; is a quote left open?`)}
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// holdsRows tells two stray quotes from a value that is meant to have several lines.
func (h *header) holdsRows(c cell) bool {
	breaks := strings.Count(c.text, "\n")
	return breaks > 0 && strings.Count(c.text, string(h.delimiter)) == breaks*(len(h.names)-1)
}

func (h *header) isRepeatedBy(r record) bool {
	repeats := func(f field) bool { return h.cell(r, f).trimmed() == h.names[h.column[f]] }
	return repeats(userField) && repeats(scoreField)
}

// cell is blank where the table has no such column or the record ends early.
func (h *header) cell(r record, f field) cell {
	if column := h.column[f]; column != absent && column < len(r.cells) {
		return r.cells[column]
	}
	return cell{}
}

package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A header says where in a table the fields are.
type header struct {
	table     table
	delimiter rune // zero unless the table is CSV
	line      int
	names     []string
	columns   [fieldCount][]int // none for a field that is absent
	tiebreaks []foundTiebreak

	// isStanding is set for a board's entries, from an export in any format.
	isStanding                 bool
	rankColumn, achievedColumn int // of a standing

	isExport   bool // from `leaderboard export`, perhaps saved again by a spreadsheet
	isVerbatim bool // from `leaderboard export`, unchanged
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

// HeaderIn returns the cells of the record that came closest to being the header, if err is that none was found.
func HeaderIn(err error) []string {
	if miss, ok := errors.AsType[*noHeaderError](err); ok {
		return miss.names
	}
	return nil
}

// Header returns the names of all the file's columns.
func (f *File) Header() []string { return f.names }

func (e *noHeaderError) orCloser(other *noHeaderError) *noHeaderError {
	if cmp.Or(cmp.Compare(other.found, e.found), cmp.Compare(len(other.names), len(e.names))) > 0 {
		return other
	}
	return e
}

// findHeaders returns the header of each table that has one, and an error if
// none has. Delimiters are by table, and nil for a format that has none.
func findHeaders(tables []table, delimiters []rune, columns Columns) (map[int]header, error) {
	headers := map[int]header{}
	closest := &noHeaderError{}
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
		titles++
		if titles > MaxTitleRows {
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
	h.recogniseExport(r)
	if h.isExport && h.columnsNamed("at") == nil {
		columns.At = cmp.Or(columns.At, "achieved_at")
	}
	miss := &noHeaderError{line: r.line, names: h.names}
	twice := h.matchTiebreaks(columns.Tiebreaks, miss)
	for f, names := range columns.byField() {
		h.columns[f] = nil
		for _, given := range names {
			if given == "" && field(f) >= nameField {
				continue
			}
			name := cmp.Or(given, fields[f].name)
			matches := h.columnsNamed(name)
			if given == "" {
				matches = slices.DeleteFunc(matches, h.isTiebreakColumn)
			}
			switch {
			case len(matches) > 1:
				twice = namedTwice(matches, name)
			case len(matches) == 1 && slices.Contains(h.columns[f], matches[0]):
				twice = fmt.Errorf("%s names the column %q twice", fields[f].flag, name)
			case len(matches) == 1:
				h.columns[f] = append(h.columns[f], matches[0])
				miss.found++
			case given != "" || field(f) <= scoreField:
				miss.missing = append(miss.missing, fmt.Sprintf("%q (name it with %s)", name, fields[f].flag))
			}
		}
	}
	if miss.missing != nil {
		return miss
	}
	for _, f := range [...]field{taskField, replacesField} {
		if h.hasColumnPerTask() && h.columns[f] != nil {
			return fmt.Errorf(
				"each of several score columns is a task of its own, so the column %s cannot be used; "+
					"remove or rename it",
				h.namesOf(f))
		}
	}
	return twice
}

func namedTwice(columns []int, name string) error {
	return fmt.Errorf("columns %d and %d are both named %q; rename one", columns[0]+1, columns[1]+1, name)
}

func (h *header) hasColumnPerTask() bool { return len(h.columns[scoreField]) > 1 }

// TaskColumns returns the tasks of a file that has a column for each, from left to right, and otherwise nil.
func (h *header) TaskColumns() (tasks []string) {
	if h.hasColumnPerTask() {
		for _, column := range slices.Sorted(slices.Values(h.columns[scoreField])) {
			tasks = append(tasks, h.taskOf(column))
		}
	}
	return tasks
}

func (h *header) taskOf(column int) string { return unwrap.Replace(h.names[column]) }

// namesOf lists a field's columns, as in `"First" and "Last"`.
func (h *header) namesOf(f field) string { return h.quoteNames(h.columns[f]) }

func (h *header) quoteNames(columns []int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = strconv.Quote(h.names[column])
	}
	return strings.Join(names, " and ")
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

// SameName reports whether two names stand for one column.
func SameName(a, b string) bool { return foldName(a) == foldName(b) }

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
	for f := range fieldCount {
		if h.columns[f] != nil {
			list = append(list, fields[f].name+" from "+h.namesOf(f))
		}
	}
	for _, t := range h.tiebreaks {
		list = append(list, "tie-break "+t.Name+" from "+h.quoteNames(t.columns))
	}
	return list
}

// body is the table below the header, without the header's repeats.
func (h *header) body() table {
	return func(yield func(record, error) bool) {
		followsHeader := false
		for r, err := range h.table {
			if err == nil && (r.line <= h.line || h.isRepeatedBy(r) || r.isFence()) {
				followsHeader = true
				continue
			}
			r.followsHeader = followsHeader
			followsHeader = false
			if h.delimiter != 0 && len(r.cells) > len(h.names) && !allBlank(r.cells[len(h.names):]) {
				r.err = fmt.Errorf("has %d values and the header has %d; put quotes around a value that holds %q",
					len(r.cells), len(h.names), h.delimiter)
			}
			if h.delimiter != 0 && slices.ContainsFunc(r.cells, h.holdsRows) {
				fault := errors.New(
					`a value that opens with " runs over what look like whole rows; is a quote left open?`)
				r, err = record{}, &LineError{r.line, fault}
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// holdsRows reports whether a cell of several lines is really rows that two stray quotes have joined.
func (h *header) holdsRows(c cell) bool {
	breaks := strings.Count(c.text, "\n")
	return breaks > 0 && strings.Count(c.text, string(h.delimiter)) == breaks*(len(h.names)-1)
}

func (h *header) isRepeatedBy(r record) bool {
	repeats := func(f field) bool { return h.cell(r, f).trimmed() == h.names[h.columns[f][0]] }
	return repeats(userField) && repeats(scoreField)
}

// cell is a record's cell in the first column of a field, and blank if the field has none.
func (h *header) cell(r record, f field) cell {
	if h.columns[f] == nil {
		return cell{}
	}
	return r.at(h.columns[f][0])
}

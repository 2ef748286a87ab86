package results

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
)

var errQuote = errors.New(`a value that opens with " does not end with one`)

// findCSVHeader tries the delimiters, and uses the one that yields a header.
func findCSVHeader(t text, o Options) (header, error) {
	delimiters := []rune{',', ';', '\t', '|'}
	if o.Delimiter != 0 {
		delimiters = []rune{o.Delimiter}
	}
	tables := make([]table, len(delimiters))
	for i, delimiter := range delimiters {
		tables[i] = csvTable(t, delimiter)
	}
	headers, err := findHeaders(tables, delimiters, o.Columns)
	if err != nil {
		return header{}, err
	}
	return headers[slices.Min(slices.Collect(maps.Keys(headers)))], nil
}

func csvTable(t text, delimiter rune) table {
	return tableOf(func(emit func(record) bool) error {
		feed := &rowFeed{lines: t.lines()}
		reader := csv.NewReader(feed)
		reader.Comma = delimiter
		reader.FieldsPerRecord = -1
		reader.ReuseRecord = true
		for {
			r, err := readCSV(reader, feed)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil || !emit(r) {
				return err
			}
		}
	})
}

func readCSV(reader *csv.Reader, feed *rowFeed) (record, error) {
	feed.row, feed.given = feed.row[:0], 0
	values, err := reader.Read()
	r := record{line: feed.firstLine}
	if feed.err != nil {
		return r, feed.err
	}
	if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
		// An open quote has swallowed lines, so no later row can be trusted.
		if malformed.Line > malformed.StartLine {
			return r, &LineError{r.line, errQuote}
		}
		tight := spaceAfterQuote.ReplaceAll(feed.row, []byte(`"$1`))
		if errors.Is(err, csv.ErrBareQuote) || len(tight) < len(feed.row) {
			values, err = readLoosely(tight, reader.Comma)
		}
		if err != nil {
			return record{line: r.line, err: errQuote}, nil
		}
	}
	r.cells = make([]cell, len(values))
	for i, value := range values {
		r.cells[i].text = value
	}
	return r, err
}

var spaceAfterQuote = regexp.MustCompile(`" +([,;|\t\n])`)

// readLoosely reads a typed line such as `7, "Lee, Jo", Jo "Ace" Lee`. It gets
// one line only, because LazyQuotes would let an open quote eat the file.
func readLoosely(line []byte, delimiter rune) ([]string, error) {
	reader := csv.NewReader(bytes.NewReader(line))
	reader.Comma = delimiter
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = delimiter != '\t' && delimiter != ' '
	return reader.Read()
}

// A rowFeed gives a csv.Reader one line at a time. The reader then never reads
// ahead, so the feed knows the bytes of the current row and can limit their number.
type rowFeed struct {
	lines     *lines
	row       []byte
	firstLine int
	given     int   // bytes of row
	err       error // kept, because the csv.Reader may report a parse error instead
}

func (f *rowFeed) Read(p []byte) (int, error) {
	for f.given == len(f.row) {
		line, err := f.lines.next()
		if err == nil && len(f.row) == 0 {
			f.firstLine = f.lines.number
			if len(line) == 0 {
				continue
			}
		}
		if err == nil && len(f.row)+len(line) > MaxLineBytes {
			err = &LineError{f.firstLine, fmt.Errorf("%w; is a quote left open?", errLongRow)}
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				f.err = err
			}
			return 0, err
		}
		f.row = append(append(f.row, line...), '\n')
	}
	n := copy(p, f.row[f.given:])
	f.given += n
	return n, nil
}

package results

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

type sheetRow struct {
	Number int         `xml:"r,attr"`
	Cells  []sheetCell `xml:"c"`
}

type sheetCell struct {
	Name    string   `xml:"r,attr"`
	Type    string   `xml:"t,attr"`
	Style   uint     `xml:"s,attr"`
	Value   *string  `xml:"v"`
	Formula *string  `xml:"f"`
	Inline  richText `xml:"is"`
}

// isUncalculated reports whether a formula's result is missing. A library that
// writes workbooks cannot calculate, so it stores no result, or stores 0 and
// asks the spreadsheet to calculate everything when it opens the workbook.
func (w *workbook) isUncalculated(c sheetCell) bool {
	switch {
	case c.Formula == nil:
		return false
	case c.Value == nil:
		return c.Type != "inlineStr"
	case *c.Value == "":
		return c.Type != "str" || w.awaitsCalculation // a formula may well give an empty text
	}
	return *c.Value == "0" && c.Type != "s" && w.awaitsCalculation
}

func (w *workbook) table(s sheet) table {
	return tableOf(func(emit func(record) bool) error {
		tooLong := fmt.Errorf("the sheet %q is longer than the limit of %d rows", s.Name, maxSheetRows)
		if w.declaredRows(s) > maxSheetRows {
			return tooLong
		}
		line := 0
		return eachElement(w, s.part, "row", func(row sheetRow) (bool, error) {
			line = max(row.Number, line+1)
			if line > maxSheetRows {
				return false, tooLong
			}
			cells, err := w.cells(row)
			if err != nil {
				return false, &LineError{line, err}
			}
			return emit(record{line: line, cells: cells}), nil
		})
	})
}

// declaredRows is 9 for a sheet that opens with the range A1:C9, and zero for
// one that does not say. A fault is left for reading the rows to report.
func (w *workbook) declaredRows(s sheet) int {
	const headBytes = 4096
	content, err := w.open(s.part)
	if err != nil {
		return 0
	}
	defer content.Close()
	var head struct {
		Dimension struct {
			Range string `xml:"ref,attr"`
		} `xml:"dimension"`
	}
	_ = xml.NewDecoder(io.LimitReader(content, headBytes)).Decode(&head) // cut short on purpose
	_, last, _ := strings.Cut(head.Dimension.Range, ":")
	rows, _ := strconv.Atoi(strings.TrimLeftFunc(last, unicode.IsLetter))
	return rows
}

// cells puts back the empty cells that a row leaves out.
func (w *workbook) cells(row sheetRow) ([]cell, error) {
	cells := make([]cell, 0, len(row.Cells))
	textBytes := 0
	for _, stored := range row.Cells {
		column := max(columnNumber(stored.Name), len(cells)+1)
		if column > MaxColumns {
			return nil, fmt.Errorf("the row is wider than the limit of %d columns", MaxColumns)
		}
		c, err := w.cell(stored)
		if err != nil {
			return nil, err
		}
		// Short XML may refer to one long shared text many times.
		textBytes += len(c.text)
		if textBytes > MaxLineBytes {
			return nil, errLongRow
		}
		cells = append(append(cells, make([]cell, column-1-len(cells))...), c)
	}
	return cells, nil
}

// columnNumber is 28 for "AB7", and zero for a cell with no name.
func columnNumber(name string) (n int) {
	for _, letter := range name {
		if letter < 'A' || letter > 'Z' || n > MaxColumns {
			break
		}
		n = n*26 + int(letter-'A') + 1
	}
	return n
}

func (w *workbook) cell(c sheetCell) (cell, error) {
	if w.isUncalculated(c) {
		return cell{"=" + *c.Formula, uncalculatedCell}, nil
	}
	var stored string
	if c.Value != nil {
		stored = *c.Value
	}
	switch c.Type {
	case "s":
		text, err := w.strings.at(stored)
		return unescapedCell(text), err
	case "inlineStr":
		return unescapedCell(c.Inline.String()), nil
	case "str", "d":
		return unescapedCell(stored), nil
	case "b":
		return cell{strconv.FormatBool(stored == "1"), unusableCell}, nil
	}
	if value, err := strconv.ParseFloat(stored, 64); err == nil {
		var format numberFormat
		if c.Style < uint(len(w.formats)) {
			format = w.formats[c.Style]
		}
		return format.read(value, w.from1904), nil
	}
	return cell{stored, unusableCell}, nil
}

// escapes matches a run of UTF-16 code units, as a workbook writes those that
// XML cannot hold. It writes an underscore that would begin one as _x005F_.
var escapes = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

func unescapedCell(stored string) cell {
	return cell{text: escapes.ReplaceAllStringFunc(stored, func(run string) string {
		var units []uint16
		for digits := range strings.FieldsFuncSeq(run, func(r rune) bool { return r == '_' || r == 'x' }) {
			unit, _ := strconv.ParseUint(digits, 16, 16) // the pattern has checked them
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})}
}

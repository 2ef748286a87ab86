package results

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	errNotUTF8 = errors.New(
		"the text is not UTF-8; name its encoding with --encoding, such as windows-1252, windows-1250, " +
			"shift_jis or utf-16le")
	errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB", MaxLineBytes>>20)
)

// A text is a file of lines in a known encoding.
type text struct {
	content  *io.SectionReader
	encoding encoding.Encoding
}

func findTextHeader(content *io.SectionReader, o Options) (header, error) {
	// UTF-8's own decoder would hide bad bytes behind U+FFFD.
	t := text{content, encoding.Nop}
	if o.Encoding != "" {
		named, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return header{}, fmt.Errorf(
				"--encoding %q is unknown; use a name such as windows-1252, shift_jis or utf-16le", o.Encoding)
		}
		if named != unicode.UTF8 {
			t.encoding = named
		}
	}
	if each := t.jsonObjects(); each != nil && o.Delimiter == 0 {
		return findJSONHeader(each, o.Columns)
	}
	return findCSVHeader(t, o)
}

// lines reads a text from its start.
type lines struct {
	scanner *bufio.Scanner
	number  int // of the last line read
}

// reader gives the text from its start, as UTF-8.
func (t text) reader() io.Reader {
	raw := bufio.NewReader(io.NewSectionReader(t.content, 0, t.content.Size()))
	return transform.NewReader(raw, unicode.BOMOverride(t.encoding.NewDecoder()))
}

func (t text) lines() *lines {
	scanner := bufio.NewScanner(t.reader())
	scanner.Buffer(nil, MaxLineBytes+len("\r\n"))
	scanner.Split(splitLine)
	return &lines{scanner: scanner}
}

// next returns a line without its ending, valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	if !l.scanner.Scan() {
		switch err := l.scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return nil, &LineError{l.number + 1, errLongRow}
		case err != nil:
			return nil, err
		}
		return nil, io.EOF
	}
	l.number++
	line := l.scanner.Bytes()
	if !utf8.Valid(line) {
		return nil, &LineError{l.number, errNotUTF8}
	}
	return line, nil
}

// splitLine is bufio.ScanLines, but also ends a line at the lone CR of Excel for Mac.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	if end := bytes.IndexByte(first, '\r'); end >= 0 && end+1 < len(first) {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

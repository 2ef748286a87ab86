package results

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

var errAfterArray = errors.New("there is more after the JSON array; a file holds one array, or one object on each line")

// A lineCounter counts the line breaks that are read through it.
type lineCounter struct {
	io.Reader
	breaks int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.breaks += countBreaks(p[:n])
	return n, err
}

func countBreaks(text []byte) int { return bytes.Count(text, []byte("\n")) }

// eachItem visits the items of the JSON array that begins on some line. It streams them,
// since a program may well write a whole array on one line. Each row needs a line of its
// own, so an item that shares one takes the number after that of the item before.
func eachItem(t text, firstLine int, visit objectVisitor) error {
	source := bufio.NewReader(t.reader())
	for range firstLine - 1 {
		// jsonObjects found the array near the start, so the lines above it are short.
		if _, err := source.ReadBytes('\n'); err != nil {
			return fmt.Errorf("the lines above the JSON array cannot be read: %w", err)
		}
	}
	budget := &io.LimitedReader{R: source, N: MaxLineBytes}
	counter := &lineCounter{Reader: budget, breaks: firstLine - 1}
	// Duplicate names and bad UTF-8 are checked for each item below, so that the error names its line.
	decoder := jsontext.NewDecoder(counter, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	reached := func() int { return 1 + counter.breaks - countBreaks(decoder.UnreadBuffer()) }

	_, err := decoder.ReadToken()
	for line := 0; err == nil && decoder.PeekKind() != ']'; {
		var item jsontext.Value
		if item, err = decoder.ReadValue(); err != nil {
			break
		}
		budget.N = MaxLineBytes
		line = max(line+1, reached()-countBreaks(item))
		if !utf8.Valid(item) {
			return &LineError{line, errNotUTF8}
		}
		if o, fault := parseObject(item); !visit(line, o, fault) {
			return nil
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	switch {
	case err != nil && budget.N == 0:
		return &LineError{reached(), errLongRow}
	case err != nil:
		return &LineError{reached() + breaksBefore(err, decoder), fmt.Errorf("the JSON array is damaged: %w", err)}
	}
	return onlyRemarks(io.MultiReader(bytes.NewReader(decoder.UnreadBuffer()), source), reached())
}

// breaksBefore counts the line breaks between what a decoder has returned and the place of its error.
func breaksBefore(err error, decoder *jsontext.Decoder) int {
	unread := decoder.UnreadBuffer()
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		unread = unread[:min(max(bad.ByteOffset-decoder.InputOffset(), 0), int64(len(unread)))]
	}
	return countBreaks(unread)
}

// onlyRemarks refuses any text that follows an array, other than a remark.
func onlyRemarks(rest io.Reader, line int) error {
	scanner := bufio.NewScanner(rest)
	for ; scanner.Scan(); line++ {
		if !remark.Match(bytes.TrimSpace(scanner.Bytes())) {
			return &LineError{line, errAfterArray}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return &LineError{line, errAfterArray}
	}
	return scanner.Err()
}

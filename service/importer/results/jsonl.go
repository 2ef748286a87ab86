package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonOpening does not match a title such as "[Final] Results".
var jsonOpening = regexp.MustCompile(`^(\{\s*("|$)|\[\s*(\{|\]?$))`)

// remark matches a line to skip: a blank, a comment or a Markdown fence.
var remark = regexp.MustCompile("^($|#|//|```)")

// jsonObjects returns the objects of a text that is JSON Lines or a JSON array, and nil for any other.
func (t text) jsonObjects() objects {
	// The first line is not read whole, since it may hold all of an array.
	const headBytes = 64 << 10
	head, _ := io.ReadAll(io.LimitReader(t.reader(), headBytes)) // A file that cannot be read fails again as CSV.
	number := 0
	for line := range bytes.Lines(head) {
		number++
		switch line = bytes.TrimSpace(line); {
		case remark.Match(line):
		case !jsonOpening.Match(line):
			return nil
		case line[0] == '[':
			return func(visit objectVisitor) error { return eachItem(t, number, visit) }
		default:
			return func(visit objectVisitor) error { return eachLine(t, visit) }
		}
	}
	return nil
}

// An objectVisitor is given an object, or the reason why a line has none. It returns false to stop.
type objectVisitor func(line int, o object, fault error) bool

// objects visits a file's objects, from the first each time that it is called.
type objects func(objectVisitor) error

type object map[string]jsontext.Value

var errNotAnObject = errors.New("is not one JSON object; " +
	"JSON Lines has one on each line, and a JSON array one for each item")

func parseObject(text []byte) (o object, err error) {
	if err := json.Unmarshal(text, &o); err != nil {
		return nil, fmt.Errorf("%w (%w)", errNotAnObject, err)
	} else if o == nil { // the text is null
		return nil, errNotAnObject
	}
	if nested := o[tiebreaksKey]; nested.Kind() == '{' {
		var values object
		if err := json.Unmarshal(nested, &values); err != nil {
			return nil, fmt.Errorf("%w (%w)", errNotAnObject, err)
		}
		delete(o, tiebreaksKey)
		for name, value := range values {
			o[tiebreaksPrefix+name] = value
		}
	}
	return o, nil
}

// eachLine visits each line of JSON Lines that is not a remark.
func eachLine(t text, visit objectVisitor) error {
	for lines := t.lines(); ; {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line = bytes.TrimSpace(line)
		if len(line) == 0 || line[0] != '{' && remark.Match(line) {
			continue
		}
		if o, fault := parseObject(line); !visit(lines.number, o, fault) {
			return nil
		}
	}
}

const jsonHeaderLine = 0 // above every line of the file

// findJSONHeader makes a header of all the keys in the file: an
// optional one may first appear on the last line.
func findJSONHeader(each objects, columns Columns) (header, error) {
	keys, keyBytes := map[string]bool{}, 0
	fits := func() bool { return len(keys) <= MaxColumns && keyBytes <= MaxLineBytes }
	noKeys := errors.New("found no scores: the JSON is empty")
	err := each(func(line int, o object, fault error) bool {
		if fault != nil && !errors.Is(noKeys, errNotAnObject) {
			noKeys = &LineError{line, fault}
		}
		for key := range o {
			if !keys[key] {
				keys[key] = true
				keyBytes += len(key)
			}
		}
		return fits()
	})
	switch {
	case err != nil:
		return header{}, err
	case len(keys) == 0:
		return header{}, noKeys
	case !fits():
		return header{}, fmt.Errorf("the keys pass the limit of %d different ones, or of %d MiB",
			MaxColumns, MaxLineBytes>>20)
	}
	names := slices.Sorted(maps.Keys(keys))
	first := record{line: jsonHeaderLine}
	for _, name := range names {
		first.cells = append(first.cells, cell{text: name})
	}
	h := header{table: jsonTable(each, names)}
	err = h.match(first, columns)
	return h, err
}

// jsonTable makes a table with a column for each key. If an object lacks a key, another spelling of that
// key stands in, such as userId for user_id.
func jsonTable(each objects, keys []string) table {
	folded := map[string]string{}
	for _, key := range keys {
		folded[key] = foldName(key)
	}
	return tableOf(func(emit func(record) bool) error {
		return each(func(line int, o object, fault error) bool {
			if fault != nil {
				return emit(record{line: line, err: fault})
			}
			cells := make([]cell, len(keys))
			others := make(object, len(o))
			for _, key := range slices.Sorted(maps.Keys(o)) {
				others[folded[key]] = o[key]
			}
			for i, key := range keys {
				value, exact := o[key]
				if !exact {
					value = others[folded[key]]
				}
				cells[i] = jsonCell(value)
			}
			return emit(record{line: line, cells: cells})
		})
	})
}

func jsonCell(value jsontext.Value) cell {
	if len(value) == 0 || value.Kind() == 'n' {
		return cell{}
	}
	if value.Kind() == '0' {
		return cell{string(value), numberCell}
	}
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return cell{text: string(text)}
	}
	return cell{string(value), unusableCell}
}

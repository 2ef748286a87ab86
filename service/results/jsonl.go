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
var jsonOpening = regexp.MustCompile(`^(\{\s*("|$)|\[\s*(\{|$))`)

// remark matches a line to skip: a blank, a comment or a Markdown fence.
var remark = regexp.MustCompile("^($|#|//|```)")

func (t text) isJSON() bool {
	for lines := t.lines(); ; {
		line, err := lines.next()
		line = bytes.TrimSpace(line)
		if err != nil || !remark.Match(line) || lines.number > MaxTitleRows {
			return jsonOpening.Match(line)
		}
	}
}

type object map[string]jsontext.Value

var errNotAnObject = errors.New("is not one JSON object; JSON Lines has one on each line, as `jq -c '.[]'` writes them")

// eachObject visits each line that is not a remark, with its object or the reason why it has none.
func eachObject(t text, visit func(line int, o object, fault error) bool) error {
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
		var o object
		if err = json.Unmarshal(line, &o); err != nil {
			o, err = nil, fmt.Errorf("%w (%w)", errNotAnObject, err)
		} else if o == nil { // the line is null
			err = errNotAnObject
		}
		if !visit(lines.number, o, err) {
			return nil
		}
	}
}

const jsonHeaderLine = 0 // above every line of the file

// findJSONHeader makes a header of all the keys in the file: an
// optional one may first appear on the last line.
func findJSONHeader(t text, columns Columns) (header, error) {
	keys, keyBytes := map[string]bool{}, 0
	fits := func() bool { return len(keys) <= MaxColumns && keyBytes <= MaxLineBytes }
	err := eachObject(t, func(_ int, o object, _ error) bool {
		for key := range o {
			if !keys[key] {
				keys[key], keyBytes = true, keyBytes+len(key)
			}
		}
		return fits()
	})
	switch {
	case err != nil:
		return header{}, err
	case len(keys) == 0:
		return header{}, &LineError{1, errNotAnObject}
	case !fits():
		return header{}, fmt.Errorf("the keys pass the limit of %d different ones, or of %d MiB", MaxColumns, MaxLineBytes>>20)
	}
	names := slices.Sorted(maps.Keys(keys))
	first := record{line: jsonHeaderLine}
	for _, name := range names {
		first.cells = append(first.cells, cell{text: name})
	}
	h := header{table: jsonTable(t, names)}
	err = h.match(first, columns)
	return h, err
}

// jsonTable lets one spelling of a key stand in for another that a line lacks.
func jsonTable(t text, keys []string) table {
	folded := map[string]string{}
	for _, key := range keys {
		folded[key] = foldName(key)
	}
	return tableOf(func(emit func(record) bool) error {
		return eachObject(t, func(line int, o object, fault error) bool {
			if fault != nil {
				return emit(record{line: line, err: fault})
			}
			cells, others := make([]cell, len(keys)), make(object, len(o))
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

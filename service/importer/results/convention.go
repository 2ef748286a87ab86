package results

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
)

var errAmbiguous = errors.New("is ambiguous")

// A convention reads values that people write in one of several styles, such as
// with a decimal point or a decimal comma. The rest of a value's column decides which.
type convention[Style ~string, Value comparable] struct {
	flag   string // the flag that chooses a style
	what   string // what a value should be, for error messages
	styles []Style
	parse  func(text string, style Style) (Value, bool)

	proven func() []Style // the styles that fit the whole column
}

// forColumn narrows c to the chosen style, if there is one. The column is read
// only when a value turns out to need it.
func (c convention[Style, Value]) forColumn(column iter.Seq[string], chosen Style) convention[Style, Value] {
	if chosen != "" {
		c.styles = []Style{chosen}
		c.what = fmt.Sprintf("%s, with %s %s", c.what, c.flag, chosen)
	}
	c.proven = sync.OnceValue(func() []Style {
		left := slices.Clone(c.styles)
		for text := range column {
			// A value that no style can read, such as "none", rules out none of them.
			if fit, _, _ := c.try(text, c.styles); fit != nil {
				left = slices.DeleteFunc(left, func(s Style) bool { return !slices.Contains(fit, s) })
			}
		}
		return left
	})
	return c
}

// try returns the styles that read a text, and whether they agree on a value.
func (c convention[Style, Value]) try(text string, styles []Style) (fit []Style, value Value, agreed bool) {
	for _, style := range styles {
		if v, ok := c.parse(text, style); ok {
			agreed = fit == nil || agreed && v == value
			fit = append(fit, style)
			value = v
		}
	}
	return fit, value, agreed
}

func (c convention[Style, Value]) read(name, text string) (Value, error) {
	fit, value, agreed := c.try(text, c.styles)
	if fit == nil {
		return value, fmt.Errorf("%s %.40q is not %s", name, text, c.what)
	}
	if !agreed {
		_, value, agreed = c.try(text, c.proven())
	}
	if agreed {
		return value, nil
	}
	choices := make([]string, len(fit))
	for i, style := range fit {
		reading, _ := c.parse(text, style)
		choices[i] = fmt.Sprintf("%s %s for %v", c.flag, style, reading)
	}
	return value, fmt.Errorf("%s %.40q %w; pass %s", name, text, errAmbiguous, strings.Join(choices, ", or "))
}

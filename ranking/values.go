package ranking

import (
	"iter"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Values are numbers for some tie-breaks, by name: those of a score, of a cell, or the sums of an entry.
// They are packed, so that == compares them and no values take no memory. The form is stored: for each
// value the length of its name in a byte, the name, and the packed [Number].
type Values string

// NewValues returns the values of a score. They are sorted, so that a retry's are equal to the first's.
func NewValues(byName map[string]Decimal) (Values, error) {
	if len(byName) > MaxTiebreaks {
		return "", InvalidField("tiebreaks", "may have at most %d values", MaxTiebreaks)
	}
	var b []byte
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if !isTiebreakName(name) {
			return "", InvalidField("each name in tiebreaks", "must be %s", aTiebreakName)
		}
		b = packValue(b, name, byName[name].Number())
	}
	return Values(b), nil
}

func packValue(b []byte, name string, n Number) []byte {
	return n.pack(append(append(b, byte(len(name))), name...))
}

// All yields each name with its number.
func (v Values) All() iter.Seq2[string, Number] {
	return func(yield func(string, Number) bool) {
		for rest := packed(v); rest != ""; {
			name := rest.nextText(int(rest.nextByte()))
			if !yield(name, rest.nextNumber()) {
				return
			}
		}
	}
}

// Get returns the number of a name, or zero and false if there is none.
func (v Values) Get(name string) (Number, bool) {
	for other, n := range v.All() {
		if other == name {
			return n, true
		}
	}
	return Number{}, false
}

// AppendJSON writes the values as an object.
func (v Values) AppendJSON(b []byte) []byte {
	b = append(b, '{')
	start := len(b)
	for name, n := range v.All() {
		if len(b) > start {
			b = append(b, ',')
		}
		b, _ = jsontext.AppendQuote(b, name) // Only invalid UTF-8 is an error, and no name has that.
		b = n.Append(append(b, ':'))
	}
	return append(b, '}')
}

// MarshalJSON is [Values.AppendJSON].
func (v Values) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

func (v Values) String() string { return string(v.AppendJSON(nil)) }

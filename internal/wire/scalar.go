// Package wire has the JSON that several layers share: a score, which is the same in a request
// and in a queue; cursors; and a contest's settings as MySQL, SQLite and Redis store them.
package wire

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// isDigits reports whether a text is one or more digits.
func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// A Scalar is a field that may be a JSON string or number. It keeps the
// number's text, which a float64 would round.
type Scalar struct {
	kind jsontext.Kind // zero if absent
	Text string
}

// UnmarshalJSONFrom takes any value, so that an error can name its field.
func (s *Scalar) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if s.kind = d.PeekKind(); s.kind != '"' && s.kind != '0' {
		return d.SkipValue()
	}
	token, err := d.ReadToken()
	if err == nil {
		s.Text = token.String()
	}
	return err
}

// Given reports whether the field is there, and not null.
func (s Scalar) Given() bool { return s.kind != 0 && s.kind != 'n' }

// IsText reports whether the field is a string or a number, and so has a Text.
func (s Scalar) IsText() bool { return s.kind == '"' || s.kind == '0' }

// id returns an id, or "" if the field is absent. An integer stands for its text.
func (s Scalar) id(field string) (string, error) {
	switch {
	case !s.Given():
		return "", nil
	case s.kind == '"', s.kind == '0' && isDigits(strings.TrimPrefix(s.Text, "-")):
		return s.Text, ranking.CheckID(field, s.Text)
	}
	return "", ranking.InvalidField(field, "must be a string or an integer")
}

// RequiredID returns an id that must be there.
func (s Scalar) RequiredID(field string) (string, error) {
	if !s.Given() {
		return "", ranking.InvalidField(field, "is required")
	}
	return s.id(field)
}

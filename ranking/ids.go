package ranking

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on text that clients choose.
const (
	MaxIDBytes   = 128
	MaxNameRunes = 200
	maxURLBytes  = 2048
)

var contestIDPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckContestID refuses an id that could not stand as it is in a path, a
// file name or a Redis hash tag.
func CheckContestID(id string) error {
	if !contestIDPattern.MatchString(id) {
		return InvalidField("contest_id", "must be 1 to 64 letters, digits, '.', '_' or '-', "+
			"and begin with a letter or digit")
	}
	return nil
}

// CheckID refuses a malformed user id, task, event id or division.
func CheckID(field, id string) error {
	switch {
	case id == "" || len(id) > MaxIDBytes:
		return InvalidField(field, "must be 1 to %d bytes long, not %d", MaxIDBytes, len(id))
	case !isPlainText(id):
		return InvalidField(field, "must be UTF-8 without control characters")
	}
	return nil
}

func checkName(field, name string) error {
	switch {
	case utf8.RuneCountInString(name) > MaxNameRunes:
		return InvalidField(field, "must be at most %d characters long", MaxNameRunes)
	case !isPlainText(name):
		return InvalidField(field, "must be UTF-8 without control characters")
	}
	return nil
}

func isPlainText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

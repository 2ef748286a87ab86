package wire

import (
	"encoding/base64"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// IDCursor returns the opaque text that stands for a place in a list that is ordered by id.
func IDCursor(id string) string { return base64.RawURLEncoding.EncodeToString([]byte(id)) }

// ParseIDCursor is the inverse of [IDCursor]. No cursor gives "", which is before every id.
func ParseIDCursor(text string) (string, error) {
	id, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(id) > 0 && ranking.CheckID("cursor", string(id)) != nil {
		return "", ranking.InvalidField("cursor", "must be the next_cursor of an earlier page, unchanged")
	}
	return string(id), nil
}

package results

import (
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// hasMetadata reports whether any cell of the metadata's column looks like a JSON
// object. A column of that name which has only notes is passed over, like any other.
func (h *header) hasMetadata() bool {
	if h.columns[metadataField] == nil {
		return false
	}
	for r, err := range h.body() {
		if err == nil && strings.HasPrefix(h.cell(r, metadataField).trimmed(), "{") {
			return true
		}
	}
	return false
}

func (h *header) metadata(r record) (ranking.Metadata, error) {
	text := h.cell(r, metadataField).trimmed()
	if text == "" {
		return "", nil
	}
	return ranking.ParseMetadata([]byte(text))
}

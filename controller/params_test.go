package controller

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This is the cursor of every list that is ordered by id.
func FuzzCursorAfterID(f *testing.F) {
	for _, text := range []string{"", "mary", cursorAfter("김 a/b"), cursorAfter("\x00"), cursorAfter("\xff"), "Yg==", "Y\ng"} {
		f.Add(text)
	}
	parse := func(cursor string) (string, error) {
		c := &exchange{query: url.Values{"cursor": {cursor}}}
		id := c.afterID()
		return id, c.invalid
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := parse(text); err != nil {
			require.Equal(t, ranking.Invalid, ranking.KindOf(err))
		} else if id != "" {
			require.NoError(t, ranking.CheckID("cursor", id))
		}
		if ranking.CheckID("id", text) == nil {
			id, err := parse(cursorAfter(text))
			require.NoError(t, err)
			require.Equal(t, text, id)
		}
	})
}

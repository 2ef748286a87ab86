package read

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestReadersOfAWindowShareItsPageUpToTheLimit(t *testing.T) {
	const limit = 10
	var pages sharedPages
	get := func(offset int64) *Page {
		page, err := pages.get(ranking.Window{Offset: offset, Limit: 1}, "", limit, func() (*Page, error) { return new(Page), nil })
		require.NoError(t, err)
		return page
	}
	for offset := range int64(limit) {
		require.Same(t, get(offset), get(offset))
	}
	require.NotSame(t, get(limit), get(limit))
}

package read

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestPastsTheirStandingsAndThePastBeingBuiltShareOneLimit(t *testing.T) {
	t.Parallel()
	p, err := ranking.FirstPartition("c", nil, 0)
	require.NoError(t, err)
	pastOf := func(division string) *ranking.Past {
		builder := new(ranking.Past).Extend(p, ranking.Board{Division: division})
		builder.AddLog(&ranking.Record{UserID: "A"})
		return builder.Build(nil)
	}
	first := pastOf("first")
	id, size := boardID{p.ID, first.Board}, first.Size()+first.Before(0).Size()
	kept := newPastCache(4 * size)
	kept.keep(first, first.Before(1))
	kept.keep(first, first.Before(2))
	require.EqualValues(t, 1, kept.standing(id, p.Version, 1).At())
	require.Nil(t, kept.standing(id, p.Version.Next(), 1))

	newer := pastOf("first")
	kept.keep(newer, newer.Before(2))
	require.Nil(t, kept.standing(id, p.Version, 1), "a standing keeps a past that is no longer weighed")

	for i := range 8 {
		past := pastOf(fmt.Sprint(i))
		kept.keep(past, past.Before(0))
	}
	require.Equal(t, 4, keptIn(kept.byBoard))
	kept.reserve(3 * size)
	require.Equal(t, 1, keptIn(kept.byBoard))
	kept.reserve(0)
	kept.keep(first, first.Before(0))
	require.NotNil(t, kept.standing(id, p.Version, 0))
}

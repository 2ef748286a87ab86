package read_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestAKeptPastTakesAFewBytesForEachEvent(t *testing.T) {
	site.Needs(t, site.ThePast)
	const events, asOf = 5000, "as_of=2999-01-01T00:00:00Z"
	s := site.SQLite(t)
	s.Create(`{"freeze_at":"2999-01-01T00:00:00Z"}`)
	for user := range events / 1000 {
		s.ScoreOften(fmt.Sprint("u", user), 1000)
	}
	s.Get(site.Board + "?" + asOf).Board() // Whatever a first read sets up is not part of a past.
	board, held := testkit.HeapHeldBy(func() testkit.Board { return s.Get(site.Board + "?view=live&" + asOf).Board() })
	require.Len(t, board.Entries, events/1000)
	require.Less(t, held, 60*events)
}

func TestThePastOfAUserWhoseLogIsTooLongToHoldIsTheSame(t *testing.T) {
	site.Needs(t, site.ThePast)
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		for _, day := range []int{3, 1, 4, 2} {
			s.ScoreAt("long", day, fmt.Sprintf("2025-01-0%dT00:00:00Z", day))
		}
		s.Put(site.Contest+"/events/2/void", "")
		s.ScoreAt("short", 4, "2025-01-01T00:00:00Z")
		streaming := s.Start()
		streaming.DB.MaxUserReplay = 2
		const asOf = "?as_of=2025-01-04T00:00:00Z"
		require.Equal(t, "1 long 5, 2 short 4", streaming.Get(site.Board+asOf).Board().Entries.String())
		require.Equal(t, s.Get(site.Contest+"/history").Body, streaming.Get(site.Contest+"/history").Body)

		s.ScoreAt("long", 10, "2025-01-01T00:00:00Z")
		require.Equal(t, "1 long 15, 2 short 4", streaming.Get(site.Board+asOf).Board().Entries.String())
	})
}

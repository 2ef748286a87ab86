package ranking

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever is accepted must be a place in the order, which the reads then go on from.
func FuzzParseCursor(f *testing.F) {
	for _, k := range []Key{
		{}, {Score: 30, AchievedAt: 1, Seq: 2}, {Score: -MaxScore, Penalty: math.MinInt64, Seq: -1},
		{Score: MaxScore + 1, Seq: 1}, {Penalty: math.MaxInt64, AchievedAt: math.MaxInt64, Seq: math.MaxInt64},
	} {
		f.Add(k.Cursor())
		f.Add(k.Cursor()[1:] + "\n=")
	}
	f.Fuzz(func(t *testing.T, text string) {
		k, err := ParseCursor(text)
		if err != nil {
			require.Equal(t, Invalid, KindOf(err))
			return
		}
		again, err := ParseCursor(k.Cursor())
		require.NoError(t, err)
		require.Equal(t, k, again)
		require.True(t, inRange(k.Score))
		require.Negative(t, k.Compare(k.Next()), "the next page must begin after the cursor")
	})
}

package wire

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func FuzzParseIDCursor(f *testing.F) {
	for _, text := range []string{"", "mary", IDCursor("김 a/b"), IDCursor("\x00"), IDCursor("\xff"), "Yg==", "Y\ng"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := ParseIDCursor(text); err != nil {
			require.Equal(t, ranking.Invalid, ranking.KindOf(err))
		} else if id != "" {
			require.NoError(t, ranking.CheckID("cursor", id))
		}
		if ranking.CheckID("id", text) == nil {
			id, err := ParseIDCursor(IDCursor(text))
			require.NoError(t, err)
			require.Equal(t, text, id)
		}
	})
}

package wire

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestStoredSettingsAreReadBackBareOrInsideAnArray(t *testing.T) {
	settings := ranking.Patch{"title": []byte(`"[x]"`), "periods": []byte(`["daily"]`), "task_boards": []byte(`true`)}
	c, err := ranking.NewContest("c", settings, 1)
	require.NoError(t, err)
	c.Upkeep.Building.Frozen, c.Upkeep.Summing, c.Upkeep.Entrants = true, true, true
	bare, err := EncodeContest(c)
	require.NoError(t, err)
	wrapped := StoredContest{Settings: fmt.Appendf(nil, "[%s]", bare.Settings), Upkeep: fmt.Appendf(nil, "[%s]", bare.Upkeep)}

	for _, form := range []StoredContest{bare, wrapped} {
		read := &ranking.Contest{ID: "c", Version: c.Version}
		require.NoError(t, DecodeContest(form, read))
		require.Equal(t, c, read)
	}
}

func TestASettingOfALaterReleaseIsRefusedAndNotDropped(t *testing.T) {
	form := StoredContest{Settings: []byte(`{"handicap":3}`), Upkeep: []byte(`{}`)}
	require.ErrorContains(t, DecodeContest(form, &ranking.Contest{}), `unknown field "handicap"`)
}

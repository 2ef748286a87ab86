package wire

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestStoredSettingsAreReadBackBareOrInsideAnArray(t *testing.T) {
	settings := ranking.Patch{"title": []byte(`"[x]"`), "periods": []byte(`["daily"]`), "task_boards": []byte(`true`)}
	p, err := ranking.FirstPartition("c", settings, 1)
	require.NoError(t, err)
	p.Upkeep.Building.Frozen, p.Upkeep.Summing, p.Upkeep.Entrants = true, true, true
	bare, err := EncodePartition(p)
	require.NoError(t, err)
	wrapped := StoredPartition{Settings: fmt.Appendf(nil, "[%s]", bare.Settings), Upkeep: fmt.Appendf(nil, "[%s]", bare.Upkeep)}

	for _, form := range []StoredPartition{bare, wrapped} {
		read := &ranking.Partition{ID: "c", Version: p.Version}
		require.NoError(t, DecodePartition(form, read))
		require.Equal(t, p, read)
	}
}

func TestASettingOfALaterReleaseIsRefusedAndNotDropped(t *testing.T) {
	form := StoredPartition{Settings: []byte(`{"handicap":3}`), Upkeep: []byte(`{}`)}
	require.ErrorContains(t, DecodePartition(form, &ranking.Partition{}), `unknown field "handicap"`)
}

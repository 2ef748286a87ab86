package stored

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// firstReleaseReads parses settings as the first release does.
func firstReleaseReads(text []byte) error { return json.Unmarshal(text, new(ranking.Settings)) }

func TestAContestThatUsesNothingNewStaysOpenToTheFirstRelease(t *testing.T) {
	c, err := ranking.NewContest("c", ranking.Patch{"title": []byte(`"[x]"`), "periods": []byte(`["daily"]`), "keep_periods": []byte(`2`)}, 1)
	require.NoError(t, err)
	c.Upkeep.Building.Frozen, c.Upkeep.Summing, c.Upkeep.Entrants = true, true, true
	form, err := Encode(c)
	require.NoError(t, err)
	require.NoError(t, firstReleaseReads(form.Settings))
	require.NoError(t, firstReleaseReads(form.Upkeep))

	read := &ranking.Contest{ID: "c", Version: c.Version}
	require.NoError(t, Decode(form, read))
	require.Equal(t, c, read)
}

func TestALaterSettingShutsOutEveryEarlierRelease(t *testing.T) {
	type laterSettings struct {
		ranking.Settings
		Handicap int `json:"handicap,omitzero"`
	}
	written := laterSettings{ranking.DefaultSettings(), 3}
	text, err := encode(written, false)
	require.NoError(t, err)

	require.Error(t, firstReleaseReads(text))
	require.ErrorContains(t, Decode(Contest{Settings: text, Upkeep: []byte(`{}`)}, &ranking.Contest{}), `unknown field "handicap"`)
	var read laterSettings
	require.NoError(t, decode(text, &read))
	require.Equal(t, written, read)
}

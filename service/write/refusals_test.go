package write_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestARefusedDraftGetsNoEntryAndTheOthersGetTheirs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings string
		ranked   bool
		rank     int64
	}{
		"tasks that decay":         {settings: `{"operator":"best","tasks":[{"id":"x","values":[9,5]}]}`},
		"a rank":                   {settings: `{}`, ranked: true, rank: 1},
		"a rank, among partitions": {settings: `{"partitions":3}`, ranked: true, rank: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(c.settings, `"tasks"`) {
				site.Needs(t, site.TaskList)
			}
			s := site.SQLite(t)
			s.Create(c.settings)
			receipt, err := s.Instance(0).Service.Writer.Submit(t.Context(), "c", ranking.Request{
				Separately: true,
				Ranked:     c.ranked,
				Drafts: []ranking.Draft{
					{Kind: ranking.KindScore, UserID: "A", Task: "x", Score: ranking.Decimal{Units: 15, Places: 1}},
					{Kind: ranking.KindScore, UserID: "B", Task: "x", Score: ranking.Decimal{Units: 9}},
				},
			})
			require.NoError(t, err)
			refused, counted := receipt.Results[0], receipt.Results[1]
			require.Equal(t, ranking.Invalid, ranking.KindOf(refused.Refusal))
			require.Nil(t, refused.Entry)
			require.NoError(t, counted.Refusal)
			require.Equal(t, "B", counted.Entry.UserID)
			require.Equal(t, c.rank, counted.Rank)
			s.ExpectBoard("1 B 9")
		})
	}
}

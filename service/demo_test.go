package service

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestTheDemoMovesItsOwnUsersAndKeepsOthersProfiles(t *testing.T) {
	ctx, s := t.Context(), newService(t)
	existing := ranking.User{ID: "demo-1", Profile: ranking.Profile{Nickname: "Was here first"}}
	require.NoError(t, s.SaveUsers(ctx, []ranking.User{existing}))
	ours, err := s.PrepareDemo(ctx)
	require.NoError(t, err)
	require.True(t, ours)
	kept, err := s.User(ctx, existing.ID)
	require.NoError(t, err)
	require.Equal(t, existing, kept)

	visitor := ranking.Draft{Kind: ranking.KindScore, UserID: "mary", Score: ranking.Decimal{Units: 99999}}
	_, err = s.Submit(ctx, demoContest, ranking.Request{Drafts: []ranking.Draft{visitor}})
	require.NoError(t, err)
	leaders := func() []Row {
		page, err := s.Read(ctx, BoardQuery{ContestID: demoContest, Tasks: true}, ranking.Window{Limit: demoLeaders})
		require.NoError(t, err)
		require.EqualValues(t, demoUsers+1, page.Total)
		return page.Rows
	}
	first := leaders()
	require.NotEmpty(t, first[1].Profile.Nickname)
	require.Len(t, first[1].Cells, len(demoTasks))
	for range 30 {
		before := leaders()
		require.NoError(t, s.playDemo(ctx))
		require.NotEqual(t, (&Page{Rows: before}).userIDs(), (&Page{Rows: leaders()}).userIDs(), "every play moves a row")
	}
	require.Equal(t, first[0], leaders()[0])
}

package importer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/importer"
)

func TestImportingAgainDoesNotBringBackAnErasedName(t *testing.T) {
	t.Parallel()
	for _, content := range []string{
		"user_id,nickname,score\nleft,Rita Kemp,9\nkept,Sol Wade,5\n",
		"user_id,nickname,score,event_id\nleft,Rita Kemp,9,e1\nkept,Sol Wade,5,e2\n",
	} {
		it := newImportTarget(t, `{}`)
		it.mustLoad(content)
		require.NoError(t, it.Eraser.Erase(t.Context(), "left"))
		require.Equal(t, importer.Loaded{Duplicates: 2}, it.mustLoad(content))
		_, err := it.Profiles.User(t.Context(), "left")
		require.Equal(t, ranking.NotFound, ranking.KindOf(err))
		require.Equal(t, "kept 5", it.standing())
	}
}

package read_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

func TestASearchOfALargeBoardsPast(t *testing.T) {
	site.Needs(t, site.ThePast)
	testkit.SkipIfShort(t, "it needs over 10,000 entries")
	t.Parallel()
	s := site.SQLite(t)
	s.Instance(0).DB.Shape = ranges.DefaultShape
	s.Create(`{}`)
	s.Seed("c", 10_001)
	s.ScoreAt("ann1", 3e9, "2020-01-01T00:00:00Z")
	s.ScoreAt("ann2", 2e9, "2020-01-01T00:00:00Z")
	s.ScoreAt("ann3", 1e9, "2020-01-01T00:00:00Z")
	whenLarge := "&limit=1&as_of=" + s.Instance(0).Service.Store.Now().String()
	s.Score("ann3", 9e9)
	s.Score("ann4", 8e9)
	s.Put("/users/ann1", `{"nickname":"Ann Lee"}`).Expect(http.StatusNoContent)

	require.Equal(t, "ann3 …", found(s, "ann", "&limit=1"))
	require.Equal(t, "ann1 …", found(s, "ann", whenLarge))
	require.Equal(t, "ann1", found(s, "lee", whenLarge))
	require.Empty(t, found(s, "ee", whenLarge))
	require.Equal(t, "ann1", found(s, "ee", "&as_of=2020-01-02T00:00:00Z"), "the board was small then")
}

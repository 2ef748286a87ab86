package controller_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestAnExportHasAByteOrderMarkWhenAsked(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("Zoë", 1)
	plain := s.Get(site.Contest + "/export").Body
	require.Equal(t, "\xef\xbb\xbf"+plain, s.Get(site.Contest+"/export?bom=true").Body)
	require.Equal(t, "\xef\xbb\xbf"+plain, s.With("Accept-Encoding", "identity").Get(site.Contest+"/export?bom=true").Body)
	require.Contains(t, s.Get(site.Contest+"/export?bom=true&format=ctftime").Problem(400).Detail, "bom")
}

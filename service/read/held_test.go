package read_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestTheNameOfARememberedBoardKeepsNoRequestAlive(t *testing.T) {
	const requests, requestBytes = 20, 500_000
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("A", 1)
	reader, padding := testkit.NewClient(t, s.URL), strings.Repeat("x", requestBytes)
	_, held := testkit.HeapHeldBy(func() (last testkit.Board) {
		for i := range requests {
			last = reader.Get(fmt.Sprint(site.Board, "?division=d", i, "&padding=", padding)).Board()
		}
		return last
	})
	require.Less(t, held, requests*requestBytes/4)
}

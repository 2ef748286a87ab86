package controller_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestAnExportInLinesHasTheEntriesOfAPage(t *testing.T) {
	withAndWithoutPartitions(t, func(t *testing.T, setting string) {
		s := site.SQLite(t)
		if strings.HasSuffix(setting, "1") {
			setting += `,"tasks":[{"id":"x"}]`
		} else {
			s.Partitions = 3 // so that a batch gets its event ids
		}
		s.Create(`{"decimals":1,"ties":"shared",` + setting + `}`)
		const export = site.Contest + "/export?format=jsonl"
		require.Empty(t, s.Public().Get(export).Expect(http.StatusOK).Body)

		s.Ladder(120) // more than one chunk with cells
		ids := []string{"-Um9I", "=1+1", "+82", "@x", "'q", ` a,"b"\ `}
		for _, id := range ids {
			s.Post(site.Scores, fmt.Sprintf(`{"user_id":%q,"score":500.5,"task":"x","metadata":{"n":1}}`, id)).Result()
		}
		s.Put("/users/-Um9I", `{"nickname":"=Um","avatar_url":"https://example.com/a.png"}`).Expect(http.StatusNoContent)
		for _, details := range []string{"", "&tasks=true", "&metadata=true", "&tasks=true&metadata=true"} {
			page := testkit.Decode[struct{ Entries []json.RawMessage }](s.Get(site.Board + "?limit=1000" + details))
			var want strings.Builder
			for _, entry := range page.Entries {
				want.WriteString(string(entry) + "\n")
			}
			reply := s.Public().Get(export + details).Expect(http.StatusOK)
			require.Equal(t, want.String(), reply.Body, details)
			require.Equal(t, "application/jsonl", reply.Header.Get("Content-Type"))
			require.Contains(t, reply.Header.Get("Content-Disposition"), `"c.jsonl"`)
			for i, line := range strings.Split(reply.Body, "\n")[:len(ids)] {
				var entry testkit.Entry
				require.NoError(t, json.Unmarshal([]byte(line), &entry))
				require.Equal(t, ids[i], entry.UserID)
			}
		}
	})
}

package controller_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// pagesOf follows the cursors of a list of contests or of divisions, and gives "a b | c".
func pagesOf(t *testing.T, c testkit.Client, path string) string {
	var pages []string
	for cursor := ""; ; {
		page := testkit.Decode[struct {
			Divisions []string
			Contests  []struct {
				ID string `json:"contest_id"`
			}
			NextCursor string `json:"next_cursor"`
		}](c.Get(path + "&cursor=" + cursor).Expect(http.StatusOK))
		ids := page.Divisions
		for _, contest := range page.Contests {
			ids = append(ids, contest.ID)
		}
		pages, cursor = append(pages, strings.Join(ids, " ")), page.NextCursor
		if cursor == "" {
			return strings.Join(pages, " | ")
		}
		require.Less(t, len(pages), 10)
	}
}

func TestAKeyListsThePrivateContestsThatItMayRead(t *testing.T) {
	t.Parallel()
	s, holding := withScopedKeys(t, "view:cup_*:guest", "read:*-final:jury", "score:*:game")
	for _, id := range []string{"Cup_0", "a", "cup-1", "cup_2", "cup_3-final", "payroll", "z"} {
		s.Put("/contests/"+id, fmt.Sprintf(`{"private":%t}`, len(id) > 1)).Expect(http.StatusCreated)
	}
	const list = "/contests?private=true"
	assert.Equal(t, "Cup_0 a cup-1 cup_2 | cup_3-final payroll z", pagesOf(t, s.Client, list+"&limit=4"))
	assert.Equal(t, "a z", pagesOf(t, s.Client, "/contests?private=false"))
	assert.Equal(t, "a | cup_2 | cup_3-final | z", pagesOf(t, holding("guest"), list+"&limit=1"))
	assert.Equal(t, "a cup_3-final z", pagesOf(t, holding("").Public(), list+"&key=jury"))
	assert.Equal(t, "a z", pagesOf(t, holding("game"), list))
	assert.Equal(t, "cup_2 | cup_3-final", pagesOf(t, holding("guest"), list+"&q=CUP&limit=1"))
	assert.Contains(t, holding("guest").Get(list).Header.Get("Cache-Control"), "private")
	assert.Contains(t, holding("jury").Get(list+"&q=l&limit=1&cursor=").Body, "cup_3-final")
	assert.NotContains(t, holding("jury").Get(list+"&limit=2").Body, base64.RawURLEncoding.EncodeToString([]byte("payroll")))
	for _, stranger := range []testkit.Client{s.Public(), holding("wrong")} {
		assert.Equal(t, http.StatusUnauthorized, stranger.Get(list).Status)
	}
}

func TestDivisionsComeInPages(t *testing.T) {
	withAndWithoutPartitions(t, func(t *testing.T, partitions string) {
		s := site.SQLite(t)
		s.Create(`{` + partitions + `}`)
		for i, divisions := range []string{`"a","é"`, `"b","a|b"`, `"a","}"`, `"c"`, `"b"`} {
			s.Put(fmt.Sprint(site.Contest, "/entrants/u", i), `{"listed":true,"divisions":[`+divisions+`]}`).Expect(http.StatusNoContent)
		}
		const list = site.Contest + "/divisions?limit="
		assert.Equal(t, "a a|b b c } é", pagesOf(t, s.Public(), list))
		assert.Equal(t, "a a|b b | c } é", pagesOf(t, s.Public(), list+"3"))
		assert.Equal(t, "a a|b b c | } é", pagesOf(t, s.Public(), list+"4"))
	})
}

func TestDivisionsOfThePastHadEntriesThen(t *testing.T) {
	site.Needs(t, site.ThePast)
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"periods":["weekly"]}`)
	s.Post(site.Contest+"/entrants/batch", `{"entrants":[{"user_id":"early","divisions":["b","d"]},
		{"user_id":"late","divisions":["a","b","c"]},{"user_id":"next","divisions":["e"]}]}`).Expect(http.StatusNoContent)
	s.ScoreAt("early", 1, "2025-09-01T10:00:00Z")
	s.ScoreAt("late", 9, "2025-09-02T10:00:00Z")
	s.ScoreAt("next", 5, "2025-09-09T10:00:00Z")
	for query, want := range map[string]string{
		"2025-09-01T00:00:00Z":                 "",
		"2025-09-02T00:00:00Z":                 "b d",
		"2025-09-02T00:00:00Z&limit=1":         "b | d",
		"2025-09-03T00:00:00Z":                 "a b c d",
		"2025-09-10T00:00:00Z":                 "a b c d e",
		"2025-09-09T00:00:00Z&period=2025-W37": "",
		"2025-09-10T00:00:00Z&period=2025-W37": "e",
	} {
		assert.Equal(t, want, pagesOf(t, s.Public(), site.Contest+"/divisions?as_of="+query), query)
	}
}

func TestASearchOfThePastUsesThatTimesRanks(t *testing.T) {
	site.Needs(t, site.ThePast)
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{}`)
	for i := range 6 {
		s.ScoreAt(fmt.Sprint("ann", i), 10-i, "2025-09-01T10:00:00Z")
		s.Score(fmt.Sprint("ann", i), 10*i)
		s.Score(fmt.Sprint("anna", i), 1000)
	}
	find := func(query string) string {
		return s.Public().Get(site.Contest + "/search?q=an&limit=2" + query).Board().Entries.String()
	}
	assert.Equal(t, "1 anna0 1000, 2 anna1 1000", find(""))
	assert.Equal(t, "1 ann0 10, 2 ann1 9", find("&as_of="+url.QueryEscape("2025-09-02T00:00:00Z")))
	assert.Empty(t, find("&as_of=2025-09-01T00:00:00Z"))
	assert.Equal(t, "1 anna0 1000, 2 anna1 1000", find(""))
}

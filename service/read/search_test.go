package read_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/migrations"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// found returns the ids that the public finds, and "…" if there may be more.
func found(s *site.Site, text, query string) string {
	reply := testkit.Decode[struct {
		Entries testkit.Entries
		More    bool
	}](s.Public().Get(site.Contest + "/search?q=" + url.QueryEscape(text) + query).Expect(http.StatusOK))
	var ids []string
	for _, e := range reply.Entries {
		ids = append(ids, e.UserID)
	}
	if reply.More {
		ids = append(ids, "…")
	}
	return strings.Join(ids, " ")
}

func TestASearchOfASmallBoard(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Ladder(8)
		s.Post("/users/batch", `{"users":[{"user_id":"u1","nickname":"Joanna"},{"user_id":"u2","nickname":" ÁNNA "},{"user_id":"u3","nickname":"u7"},
			{"user_id":"u4","nickname":"Anna"},{"user_id":"u5","nickname":"김민수"},{"user_id":"u6","nickname":"Anna"},{"user_id":"u8","nickname":"50%_\\"},
			{"user_id":"late","nickname":"Anna"},{"user_id":"elsewhere","nickname":"Anna"}]}`).Expect(http.StatusNoContent)
		s.Put(site.Contest+"/entrants/u6", `{"name":"Søren","divisions":["DK"]}`).Expect(http.StatusNoContent)
		s.FreezeNow()
		s.Score("late", 99)
		for text, want := range map[string]string{"u7": "u7 u3", "김ㅁ": "u5", "SORE": "u6", "%": "u8", "late": "", "": ""} {
			require.Equal(t, want, found(s, text, ""), text)
		}
		require.Equal(t, "u2 u4 u1", found(s, "anna ", ""))
		require.Equal(t, "u2 u4", found(s, "anna", "&whole=true"))
		require.Empty(t, found(s, "ann", "&whole=true"))
		require.Equal(t, "u2 u4 …", found(s, "ann", "&limit=2"))
		require.Equal(t, "late u2 u4 u1", found(s, "ann", "&view=live&key="+site.ReadKey))
		require.Equal(t, "u6", found(s, "n", "&division=DK"))
		s.Put(site.Contest+"/hidden/u2", "").Expect(http.StatusNoContent)
		require.Equal(t, "u4 u1", found(s, "anna", ""))
		require.Empty(t, found(s, "u2", ""))
	})
}

func TestASearchGoesByWhatANameLooksLike(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Ladder(3)
	s.Post("/users/batch", `{"users":[{"user_id":"u1","nickname":"\u200b"},{"user_id":"u2","nickname":"\u3164"},{"user_id":"u3","nickname":"O’Brien"}]}`).Expect(http.StatusNoContent)
	require.Equal(t, "u1 u2", found(s, "U", ""))
	require.Equal(t, "u3", found(s, "o'b", ""))
}

func TestASearchOfALargeBoardAgreesWithAScan(t *testing.T) {
	testkit.SkipIfShort(t, "it needs a large board")
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const users = 10_100
		for _, in := range s.Instances {
			in.DB.Shape = ranges.DefaultShape
		}
		s.Seed("c", users)
		board := s.WholeBoard(site.Board + "?limit=1000")
		profiles := make([]ranking.User, 0, users)
		for place, e := range board[:users-1] {
			nickname := fmt.Sprintf("%c%d", 'a'+place%8, place)
			if place > 9000 {
				nickname = fmt.Sprint("low", place) // They are common, and all far from the top.
			}
			profiles = append(profiles, ranking.User{ID: e.UserID, Profile: ranking.Profile{Nickname: nickname}})
		}
		for chunk := range slices.Chunk(profiles, 1000) {
			require.NoError(t, s.Instance(0).Service.Profiles.Save(t.Context(), chunk))
		}
		expect := func(prefix string, gone ...string) {
			t.Helper()
			var want []string
			for _, p := range profiles {
				if strings.HasPrefix(p.Nickname, prefix) && !slices.Contains(gone, p.ID) {
					want = append(want, p.ID)
				}
			}
			if len(want) > 10 {
				want = append(want[:10], "…")
			}
			require.Equal(t, strings.Join(want, " "), found(s, strings.ToUpper(prefix), ""), prefix)
		}
		for _, prefix := range []string{"a", "b1", "c8", "d803", "low95", "low9500", "500", "z"} {
			expect(prefix)
		}
		require.Regexp(t, `^(u\d+ ){10}…$`, found(s, "low", ""))
		nameless := board[users-1].UserID
		require.Equal(t, nameless, strings.Fields(found(s, nameless, ""))[0])

		s.Put(site.Contest+"/hidden/"+board[0].UserID, "").Expect(http.StatusNoContent)
		s.Put(site.Contest+"/entrants/"+board[8].UserID, `{"name":"Zoë"}`).Expect(http.StatusNoContent)
		expect("a", board[0].UserID, board[8].UserID)
		expect("a0", board[0].UserID)
		require.Equal(t, board[8].UserID, found(s, "zoe", ""))

		// A word in the middle is found, and so is a whole name that a crowd of other contests' users has.
		crowd := make([]ranking.User, 3100)
		for i := range crowd {
			crowd[i] = ranking.User{ID: fmt.Sprint("other", i), Profile: ranking.Profile{Nickname: "Kim"}}
		}
		falcon, kim := board[9900].UserID, board[9901].UserID
		crowd[0], crowd[1].ID = ranking.User{ID: falcon, Profile: ranking.Profile{Nickname: "[Kim] Falcon"}}, kim
		for chunk := range slices.Chunk(crowd, 1000) {
			require.NoError(t, s.Instance(0).Service.Profiles.Save(t.Context(), chunk))
		}
		require.Equal(t, falcon, found(s, "kim fal", ""))
		require.Equal(t, kim+" …", found(s, "kim", ""))
		require.Equal(t, kim, found(s, "kim", "&whole=true"))

		// Earlier releases kept no index of words, and the first none of nicknames.
		_, err := s.SQL().Exec("DELETE FROM name_words WHERE user_id = ?", falcon)
		require.NoError(t, err)
		require.Empty(t, found(s, "falcon", ""))
		for _, p := range profiles[9500:9502] {
			_, err := s.SQL().Exec("DELETE FROM nicknames WHERE user_id = ?", p.ID)
			require.NoError(t, err)
		}
		require.Empty(t, found(s, "low9500", ""))
		migrateNicknamesAgain(s)
		require.Equal(t, profiles[9500].ID, found(s, "low9500", ""))
		require.Equal(t, falcon, found(s, "falcon", ""))
		s.Put("/users/"+falcon, `{"nickname":"Hawk"}`).Expect(http.StatusNoContent)
		require.Zero(t, s.Count("name_words"))
	})
}

func migrateNicknamesAgain(s *site.Site) {
	for _, table := range []string{"nicknames", "name_words"} {
		_, err := s.SQL().Exec("DELETE FROM backfills WHERE name = ?", table)
		require.NoError(s.T, err)
	}
	dialect, gooseDialect, pool, versions := migrations.MySQL, goose.DialectMySQL, s.SQL(), []int64{32, 48}
	if s.DSN == "" { // SQLite's write pool has too few connections.
		dialect, gooseDialect, pool, versions = migrations.SQLite, goose.DialectSQLite3, s.Instance(0).DB.Pools().Reads, []int64{10, 16}
	}
	provider, err := migrations.NewProvider(dialect, gooseDialect, pool, goose.WithDisableVersioning(true))
	require.NoError(s.T, err)
	for _, version := range versions {
		_, err = provider.ApplyVersion(s.T.Context(), version, true)
		require.NoError(s.T, err)
	}
}

func TestASearchOfALargeFrozenBoardFindsNobodyConcealed(t *testing.T) {
	testkit.SkipIfShort(t, "it needs a large board")
	s := site.SQLite(t)
	s.Instance(0).DB.Shape = ranges.DefaultShape
	s.Create(`{"freeze_at":"2026-01-02T00:00:00Z"}`)
	s.Seed("c", 10_001)
	s.Score("late", 1)
	s.Put("/users/late", `{"nickname":"Latecomer"}`).Expect(http.StatusNoContent)
	require.Empty(t, found(s, "late", ""))
	require.Equal(t, "late", found(s, "latec", "&view=live&key="+site.ReadKey))
}

func TestASearchOfThePastLeavesThatOfThePresentAlone(t *testing.T) {
	site.Needs(t, site.ThePast)
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("alice", 1)
	require.NotContains(t, s.Get(site.Contest+"/search?q=ali&as_of=2020-01-01T00:00:00Z").Body, "alice")
	require.Contains(t, s.Get(site.Contest+"/search?q=ali").Body, "alice")
}

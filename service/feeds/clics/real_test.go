package clics_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestRealFeedsGiveTheirStandingsHoweverTheyAreCut(t *testing.T) {
	folder := testkit.RealData(t, "clics")
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	compiler := jsonschema.NewCompiler()
	const published = "https://github.com/icpc/ccs-specs/raw/2023-06/json-schema/"
	for _, name := range []string{"scoreboard.json", "state.json", "common.json"} {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(read("schema/" + name)))
		require.NoError(t, err)
		require.NoError(t, compiler.AddResource(published+name, document))
	}
	schema, err := compiler.Compile(published + "scoreboard.json")
	require.NoError(t, err)

	for name, teams := range map[string]int{"swerc-2022": 120, "pacnw-2022": 54} {
		feed, want := read(name+".ndjson"), strings.Split(strings.TrimSpace(read(name+".expected.csv")), "\n")[1:]
		lines := strings.SplitAfter(feed, "\n")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole, cut := site.SQLite(t), site.Cached(t)
			random := rand.New(rand.NewPCG(3, uint64(teams)))
			for _, upTo := range []int{0, len(lines) / 20, len(lines) / 2, len(lines) / 4, len(lines) * 3 / 4} { // One is shorter than the last.
				follow(cut, strings.Join(lines[:1+upTo+random.IntN(len(lines)/20)], ""))
			}
			for _, s := range []*site.Site{whole, cut} {
				require.Positive(t, follow(s, feed).Changes)
				require.Zero(t, follow(s, feed).Changes)
				var got []string
				for _, view := range []string{"public", "live"} {
					entries := s.WholeBoard(site.Board + "?view=" + view)
					require.Len(t, entries, teams)
					for _, e := range entries {
						if e.Score != "0" {
							got = append(got, fmt.Sprintf("%s,%d,%s,%s,%d", view, e.Rank, e.UserID, e.Score, e.Penalty))
						}
					}
					export, err := jsonschema.UnmarshalJSON(strings.NewReader(s.Get(site.Contest + "/export?format=clics&view=" + view).Body))
					require.NoError(t, err)
					require.NoError(t, schema.Validate(export))
				}
				require.ElementsMatch(t, want, got)
				require.Empty(t, s.Verify())
			}
			for _, path := range []string{"", "/tasks?view=live", "/divisions", "/entrants", "/export?format=clics", "/export?format=clics&view=live"} {
				rowsOf := func(s *site.Site) []string {
					return strings.Split(strings.ReplaceAll(s.Get(site.Contest+path).Body, ",\n", "\n"), "\n")
				}
				require.ElementsMatch(t, rowsOf(whole), rowsOf(cut), path)
			}
		})
	}
}

package service_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// rankDiffers lists where an organiser ranks by a rule that is not in the
// events. Everywhere else a published rank must be ours.
var rankDiffers = map[string]func(published int, e testkit.Entry, tied int) bool{
	// The ICPC publishes only bands below the medals.
	"icpc-wf47": func(published int, e testkit.Entry, _ int) bool { return published > 12 && e.Rank > 12 },
	// Countback separates the drivers without points.
	"f1-2021": func(published int, e testkit.Entry, tied int) bool {
		return e.Score == "0" && inTie(published, e, tied)
	},
	// Runners on one second are placed as they crossed the line.
	"boston-marathon-2001": inTie,
}

func inTie(published int, e testkit.Entry, tied int) bool {
	return e.Rank <= published && published < e.Rank+tied
}

// Each folder holds contest.json, events.csv and expected.csv.
func TestRealContestsReproduceTheirPublishedStandings(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(testkit.RealData(t, "contests"), "*", "contest.json"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, settingsFile := range folders {
		folder := filepath.Dir(settingsFile)
		for _, order := range orders {
			t.Run(filepath.Base(folder)+"/"+order, func(t *testing.T) {
				t.Parallel()
				s := site.Cached(t)
				events := createFrom(s, folder, order)
				postAll(s, events)
				checkPublished(t, s, folder, events)
			})
		}
	}
}

// These tables need tie-breaks, discards and unranked entries. No rank is excused.
func TestRealLeagueTablesReproduce(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(testkit.RealData(t, "tables"), "*", "contest.json"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, settingsFile := range folders {
		folder := filepath.Dir(settingsFile)
		for _, order := range orders {
			t.Run(filepath.Base(folder)+"/"+order, func(t *testing.T) {
				t.Parallel()
				site.Everywhere(t, func(t *testing.T, s *site.Site) { checkTable(t, s, folder, order) })
			})
		}
	}
}

// checkTable reads an empty rank as an unranked entry. A table may list only its leaders.
func checkTable(t *testing.T, s *site.Site, folder, order string) {
	events := createFrom(s, folder, order)
	table := readTable(t, filepath.Join(folder, "expected.csv"))
	for _, row := range table {
		if row["rank"] == "" {
			entrant := site.Contest + "/entrants/" + url.PathEscape(row["user_id"])
			s.Put(entrant, `{"unranked":true}`).Expect(http.StatusNoContent)
		}
	}
	postAll(s, events)

	var want, got []string
	for _, row := range table {
		score := decimal.RequireFromString(row["score"])
		want = append(want, fmt.Sprint(cmp.Or(row["rank"], "0"), " ", row["user_id"], " ", score))
	}
	board := s.WholeBoard(site.Board + "?limit=7")
	require.GreaterOrEqual(t, len(board), len(want))
	for i := range want {
		got = append(got, board[i:i+1].String())
	}
	require.ElementsMatch(t, want, got)
	require.Equal(t, board[:10], s.Read(site.Board+"?limit=10").Entries)
	require.Empty(t, s.Verify())
}

func TestARealCTFReproducesItsStandingsFromDecayingValues(t *testing.T) {
	site.Needs(t, site.TaskList)
	folder := filepath.Join(testkit.RealData(t, "contests"), "ctf-uiuctf-2025")
	tasks, err := os.ReadFile(filepath.Join(folder, "tasks.json"))
	require.NoError(t, err)
	for _, order := range orders {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			s := site.Cached(t)
			events := createFrom(s, folder, order)
			s.Patch(site.Contest, `{"tasks":`+string(tasks)+`}`).Expect(http.StatusOK)
			for _, e := range events {
				e["score"] = "1"
			}
			postAll(s, events)
			checkPublished(t, s, folder, events)

			top := s.Read(site.Board).Entries
			s.Put(site.Contest+"/hidden/"+top[0].UserID, "").Expect(http.StatusNoContent)
			raised := s.Read(site.Board + "/" + top[1].UserID).Entry
			require.Positive(t, decimal.RequireFromString(raised.Score.String()).Cmp(decimal.RequireFromString(top[1].Score.String())))
			s.Delete(site.Contest + "/hidden/" + top[0].UserID).Expect(http.StatusNoContent)
			require.Equal(t, top, s.Read(site.Board).Entries)
			require.Empty(t, s.Verify())
		})
	}
}

var orders = []string{"as recorded", "shuffled"}

// createFrom creates the contest of a folder, and returns its events.
func createFrom(s *site.Site, folder, order string) []map[string]string {
	settings, err := os.ReadFile(filepath.Join(folder, "contest.json"))
	require.NoError(s.T, err)
	s.Create(string(settings))
	events := readTable(s.T, filepath.Join(folder, "events.csv"))
	if order == "shuffled" {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	}
	return events
}

// postAll sends a column that is named after a tie-break as that.
func postAll(s *site.Site, events []map[string]string) {
	settings := testkit.Decode[struct{ Tiebreaks []struct{ Name string } }](s.Get(site.Contest))
	for chunk := range slices.Chunk(events, 500) {
		var items []string
		for _, event := range chunk {
			fields, values := maps.Clone(event), map[string]string{}
			for _, tiebreak := range settings.Tiebreaks {
				if value := event[tiebreak.Name]; value != "" && tiebreak.Name != "score" {
					values[tiebreak.Name] = value
					delete(fields, tiebreak.Name)
				}
			}
			item := toJSON(s.T, fields)
			if len(values) > 0 {
				item = `{"tiebreaks":` + toJSON(s.T, values) + "," + item[1:]
			}
			items = append(items, item)
		}
		s.Post(site.Scores+"/batch", site.BatchJSON(items)).Results()
	}
}

func toJSON[T any](t testing.TB, value T) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func checkPublished(t *testing.T, s *site.Site, folder string, events []map[string]string) {
	entries, tied, scored := map[string]testkit.Entry{}, map[int]int{}, map[string]bool{}
	for _, e := range s.WholeBoard(site.Board + "?limit=1000") {
		entries[e.UserID] = e
		tied[e.Rank]++
	}
	for _, e := range events {
		scored[e["user_id"]] = true
	}
	require.Len(t, entries, len(scored))
	checked := 0
	for _, want := range readTable(t, filepath.Join(folder, "expected.csv")) {
		got, ok := entries[want["user_id"]]
		if !ok {
			continue // an entrant with no events, as the count above shows
		}
		require.Equal(t, decimal.RequireFromString(want["score"]).String(), got.Score.String(), want)
		if want["penalty"] != "" {
			require.Equal(t, want["penalty"], fmt.Sprint(got.Penalty), want)
		}
		if rank, err := strconv.Atoi(want["rank"]); err == nil && rank != got.Rank {
			excuse := rankDiffers[filepath.Base(folder)]
			require.True(t, excuse != nil && excuse(rank, got, tied[got.Rank]), "%v has rank %d", want, got.Rank)
		}
		checked++
	}
	require.Equal(t, len(entries), checked)
}

// readTable returns the cells that are not empty, by their headings.
func readTable(t testing.TB, path string) []map[string]string {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	rows := make([]map[string]string, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = map[string]string{}
		for j, cell := range line {
			if cell != "" {
				rows[i][lines[0][j]] = cell
			}
		}
	}
	return rows
}

package partition

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A world is a board in memory, both whole and divided.
type world struct {
	ties       ranking.Ties
	whole      ranking.Prefix
	partitions []ranking.Prefix

	rounds, listed int
	between        func() // is called before each round
}

// newWorld draws scores from so many values. With one time for all, ties list one partition after another.
func newWorld(random *rand.Rand, partitions, users int, scores, times int64) *world {
	w := &world{ties: ranking.Earliest, partitions: make([]ranking.Prefix, partitions), between: func() {}}
	for i := range users {
		id := fmt.Sprint("u", i)
		seq := int64(ranking.Partitions(partitions).OfUser(id))*1e12 + int64(i) + 1
		key := ranking.Key{Score: random.Int64N(scores), AchievedAt: ranking.Instant(random.Int64N(times)), Seq: seq}
		w.whole.Entries = append(w.whole.Entries, ranking.Entry{UserID: id, Key: key})
	}
	w.divide()
	return w
}

// addRules gives the keys tiers and tie-breaks of several lengths, and leaves about a third unranked.
func (w *world) addRules(random *rand.Rand) {
	for i := range w.whole.Entries {
		e := &w.whole.Entries[i]
		e.Tier = []ranking.Tier{0, 1, -2048}[random.IntN(3)]
		e.Tiebreaks = []string{"\x80", "\x81", "\xC0\x01", "\xC0\x02"}[random.IntN(4)]
	}
	w.divide()
}

func (w *world) contest() *ranking.Partition {
	return &ranking.Partition{Settings: ranking.Settings{Ties: w.ties}, Upkeep: ranking.Upkeep{Unranked: true}}
}

func (w *world) divide() {
	slices.SortFunc(w.whole.Entries, func(a, b ranking.Entry) int { return a.Compare(b.Key) })
	w.whole.Of, w.partitions = int64(len(w.whole.Entries)), make([]ranking.Prefix, len(w.partitions))
	for _, e := range w.whole.Entries {
		own := &w.partitions[e.Seq/1e12]
		own.Entries, own.Of = append(own.Entries, e), own.Of+1
	}
}

func (w *world) runs(t *testing.T, surplus int64, lookups []ranking.Lookup) ([]ranking.Run, int64) {
	answers := make([]BoardPart, len(w.partitions))
	board := Gatherer{Partitions: ranking.Partitions(len(w.partitions)), Surplus: surplus}
	board.Ask = func(lookups [][]ranking.Lookup) (ranking.Ties, []BoardPart, error) {
		w.between()
		w.rounds++
		for p, own := range lookups {
			if len(own) > 0 {
				runs, err := w.contest().Runs(&w.partitions[p], own)
				require.NoError(t, err)
				answers[p], w.listed = BoardPart{w.partitions[p].Of, runs}, w.listed+len(runs[0].Entries)
			}
		}
		return w.ties, answers, nil
	}
	w.rounds, w.listed = 0, 0
	runs, total, err := board.Runs(lookups)
	require.NoError(t, err)
	return runs, total
}

// expect compares a selection with the same of the undivided board.
func (w *world) expect(t *testing.T, surplus int64, selection ranking.Selection) {
	want, wantErr := w.ties.Select(&w.whole, selection)
	runs, total := w.runs(t, surplus, selection.Lookups())
	got, err := selection.Pick(runs)
	if require.Equal(t, wantErr, err); err != nil {
		return
	}
	around, isAround := selection.(ranking.Around)
	if isAround && around.Each == 0 {
		want.More, want.Offset = false, 0 // They mean nothing for one entry.
	}
	for _, e := range w.whole.Entries {
		if around.CountsUnranked && e.IsUnranked() {
			want.Unranked++
		}
	}
	require.Equal(t, want, got, "%+v", selection)
	require.Equal(t, w.whole.Of, total)
}

func TestEverySelectionEqualsThatOfTheUndividedBoard(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...int) int { return from[random.IntN(len(from))] }
	for range 150 {
		users := pick(0, 1, 5, 60, 2000)
		w := newWorld(random, pick(2, 3, 16, 256), users, int64(pick(1, 3, 1000)), int64(pick(1, 4, 1e6)))
		if random.IntN(2) == 0 {
			w.addRules(random)
		}
		user := func() string { return fmt.Sprint("u", random.IntN(users+1)) }
		for _, w.ties = range []ranking.Ties{ranking.Earliest, ranking.Shared, ranking.EarliestShared} {
			surplus, limit := int64(pick(2, 50, 2000)), pick(1, 7, 50, 1000)
			w.expect(t, surplus, ranking.Window{Limit: limit})
			w.expect(t, surplus, ranking.Window{Limit: limit, Offset: random.Int64N(int64(users) + 3)})
			w.expect(t, surplus, ranking.Window{Limit: limit, Offset: int64(pick(max(users-1, 0), users, 1e15-1))})
			w.expect(t, surplus, ranking.Around{UserID: user(), Each: pick(0, 0, 1, 50), CountsUnranked: true})
			w.expect(t, surplus, ranking.Friends{UserIDs: []string{user(), user(), user(), "nobody"}, Window: ranking.Window{Limit: limit}})
			if users > 0 {
				w.expect(t, surplus, ranking.Window{Limit: limit, After: w.whole.Entries[pick(0, random.IntN(users), users-1)].Key})
			}
		}
	}
}

func TestADeepPageTakesNoMoreRoundsThanAShallowOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	w := newWorld(random, 16, 300_000, 1000, 1e9)
	for offset := int64(2001); offset < w.whole.Of; offset = offset * 5 / 4 {
		w.expect(t, 2000, ranking.Window{Limit: 50, Offset: offset})
		require.Equal(t, 3, w.rounds, "at %d", offset)
		require.Less(t, w.listed, 4000, "at %d", offset)
	}
}

func TestOneGreatTieTakesABoundedNumberOfRounds(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	w := newWorld(random, 16, 100_000, 1, 1)
	for offset := int64(2001); offset < w.whole.Of; offset += 4999 {
		w.expect(t, 2000, ranking.Window{Limit: 50, Offset: offset})
		require.LessOrEqual(t, w.rounds, 25, "at %d", offset)
	}
}

func TestFriendsWhoNeverStopScoringAreRankedWhereTheyWereFound(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	w, friends := newWorld(random, 4, 50, 20, 1e6), []string{"u1", "u2", "u3", "u4"}
	var moments []ranking.Prefix
	w.between = func() {
		for i, e := range w.whole.Entries {
			if slices.Contains(friends, e.UserID) {
				w.whole.Entries[i].Score, w.whole.Entries[i].AchievedAt = random.Int64N(20), e.AchievedAt+1
			}
		}
		w.divide()
		moments = append(moments, ranking.Prefix{Entries: slices.Clone(w.whole.Entries), Of: w.whole.Of})
	}
	selection := ranking.Friends{UserIDs: friends, Window: ranking.Window{Limit: 4}}
	runs, _ := w.runs(t, 0, selection.Lookups())
	require.Equal(t, 1+maxRecounts, w.rounds)
	got, _ := selection.Pick(runs)
	want, err := w.ties.Select(&moments[len(moments)-2], selection)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

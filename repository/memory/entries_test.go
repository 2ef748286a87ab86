package memory

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/keys"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// awkwardEntries have a deep tree, and a hash that most users share with another.
func awkwardEntries() *Entries {
	e := newEntries()
	wholeHash := e.hash
	e.order.fanout, e.hash = 4, func(userID string) uint32 { return wholeHash(userID) % 64 }
	return e
}

func TestMemoryOrdersKeysAsTheOtherStoresDo(t *testing.T) {
	for seed, hasTiebreaks := range []bool{false, true} {
		random, e := rand.New(rand.NewPCG(uint64(seed), 29)), awkwardEntries()
		board := keys.Board(random, 300, hasTiebreaks)
		for _, i := range random.Perm(len(board)) {
			e.set(Row{UserID: board[i].UserID, Tally: ranking.Tally{Key: board[i].Key}})
		}
		keys.Check(t, board, func(ties ranking.Ties, lookups []ranking.Lookup) ([]ranking.Run, error) {
			return ties.Runs(e, lookups)
		})
	}
}

func TestEntriesAgreeWithAModel(t *testing.T) {
	random, e := rand.New(rand.NewPCG(1, 29)), awkwardEntries()
	tallies, profiles := map[string]ranking.Tally{}, map[string]StampedProfile{}
	for step := range int64(6000) {
		n := random.IntN(150)
		user := fmt.Sprint(strings.Repeat("u", n%120), n)
		// The board grows and drains in turns, so that nodes are both split and deleted.
		switch isDraining := step/1000%2 == 1; {
		case random.IntN(5) == 0:
			profile := StampedProfile{Stamp: random.Uint64(), Profile: ranking.Profile{
				Nickname: strings.Repeat("n", random.IntN(800)), AvatarURL: strings.Repeat("a", random.IntN(2049)),
			}}
			e.setProfile(user, profile)
			if _, has := tallies[user]; has {
				profiles[user] = profile
			}
		case isDraining && random.IntN(50) > 0, random.IntN(10) == 0:
			e.set(Row{UserID: user, IsGone: true})
			delete(tallies, user)
			delete(profiles, user)
		default:
			tallies[user] = ranking.Tally{
				Key:    ranking.Key{Score: random.Int64N(20) - 10, AchievedAt: ranking.Instant(random.Int64()), Seq: step + 1},
				LastAt: ranking.Instant(-random.Int64()),
				Plain:  ranking.Cell{Score: -step, Penalty: random.Int64(), Attempts: step, Values: ranking.Values(user[:n%2])},
			}
			e.set(Row{UserID: user, Tally: tallies[user]})
		}

		want, wantHas := tallies[user]
		got, has := e.Tally(user)
		require.Equal(t, wantHas, has, step)
		require.Equal(t, want, got, step)
		require.Equal(t, profiles[user], e.profile(user), step)
		require.EqualValues(t, len(tallies), e.Total())
		if step%20 == 0 {
			checkOrder(t, e, tallies, random)
		}
	}
}

func checkOrder(t *testing.T, e *Entries, tallies map[string]ranking.Tally, random *rand.Rand) {
	sorted := []ranking.Entry{}
	for _, user := range slices.Sorted(maps.Keys(tallies)) {
		sorted = append(sorted, ranking.Entry{UserID: user, Key: tallies[user].Key})
	}
	slices.SortFunc(sorted, func(a, b ranking.Entry) int { return a.Compare(b.Key) })
	for position, entry := range sorted {
		limit := 1 + random.IntN(12)
		lists, _ := e.List([]ranking.Stretch{{Position: int64(position), Limit: limit}})
		require.Equal(t, sorted[position:min(position+limit, len(sorted))], lists[0])
		counts, _ := e.CountBefore([]ranking.Key{entry.Key, entry.Next()})
		require.Equal(t, []int64{int64(position), int64(position + 1)}, counts)
	}
}

func TestRowsWithTheSameKeyAreKeptApart(t *testing.T) {
	e := awkwardEntries()
	for i := range 40 {
		e.set(Row{UserID: fmt.Sprint(i), Tally: ranking.Tally{Key: ranking.Key{Seq: 1}}})
	}
	for i := range 39 {
		e.set(Row{UserID: fmt.Sprint(i), IsGone: true})
	}
	lists, _ := e.List([]ranking.Stretch{{Limit: 5}})
	require.Equal(t, []ranking.Entry{{UserID: "39", Key: ranking.Key{Seq: 1}}}, lists[0])
}

func TestARemovedUserLeavesNoBytesBehind(t *testing.T) {
	e := newEntries()
	for seq := range int64(2) {
		e.set(Row{UserID: "secret-id", Tally: ranking.Tally{Key: ranking.Key{Seq: seq}, Plain: ranking.Cell{Score: seq << 50}}})
		e.setProfile("secret-id", StampedProfile{Profile: ranking.Profile{Nickname: strings.Repeat("secret", 1+int(seq))}})
	}
	require.True(t, bytes.Contains(e.arena.pages[0], []byte("secret")))
	e.set(Row{UserID: "secret-id", IsGone: true})
	require.False(t, bytes.Contains(e.arena.pages[0], []byte("secret")))
}

func TestTheSizeCoversTheHeapAndStaysSteadyUnderScores(t *testing.T) {
	const users = 60_000
	random := rand.New(rand.NewPCG(2, 29))
	score := func(e *Entries, user int, seq int64) {
		id := fmt.Sprint("u", user)
		tally, _ := e.Tally(id)
		tally.Score, tally.Seq = tally.Score+random.Int64N(1000), seq
		e.set(Row{UserID: id, Tally: tally})
	}
	e, heap := testkit.HeapHeldBy(func() *Entries {
		e := newEntries()
		for user := range users {
			score(e, user, int64(user))
			e.setProfile(fmt.Sprint("u", user), StampedProfile{Profile: ranking.Profile{Nickname: "a nickname"}})
		}
		return e
	})
	filled := e.size()
	require.GreaterOrEqual(t, filled, int64(heap))
	require.Less(t, filled, int64(130*users), "a million named users must fit in the default budget, with room to spare")

	for seq := range int64(5 * users) {
		score(e, random.IntN(users), users+seq)
	}
	require.Less(t, e.size(), filled+filled/10)
}

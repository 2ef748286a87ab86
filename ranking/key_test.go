package ranking

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomBoard returns entries in no order. Their fields take few values, on both
// sides of zero and of a byte's boundary, so that every part of a key decides some pair.
func randomBoard(random *rand.Rand, size int) []Entry {
	value := func() int64 { return oneOf[int64](random, -MaxScore, -1, 0, 255, 256) }
	entries := make([]Entry, size)
	for i, seq := range random.Perm(size) {
		entries[i] = Entry{fmt.Sprint("u", i), Key{
			value(), value(), Instant(value()), int64(seq + 1),
			oneOf(random, 0, 0, tierOf(0, false), tierOf(maxTieredCells, false), tierOf(1, true)),
			string(Number{whole: value()}.pack(nil)),
		}}
	}
	return entries
}

// decidingFields spells out a tie rule: the fields that it compares, lowest first.
func decidingFields(ties Ties, k Key) []int64 {
	tiebreak := packed(k.Tiebreaks)
	fields := []int64{-int64(k.Tier), -k.Score, k.Penalty, -tiebreak.nextNumber().whole, int64(k.AchievedAt), k.Seq}
	return fields[:map[Ties]int{Shared: 4, EarliestShared: 5, Earliest: 6}[ties]]
}

func TestKeysOrderByEachFieldInTurn(t *testing.T) {
	entries := randomBoard(rand.New(rand.NewPCG(1, 13)), 150)
	for _, a := range entries {
		require.Equal(t, a.Key, KeyOf(a.StoredScore(), a.StoredTiebreak()))
		for _, b := range entries {
			want := slices.Compare(decidingFields(Earliest, a.Key), decidingFields(Earliest, b.Key))
			require.Equal(t, want, a.Compare(b.Key))
			require.Equal(t, want < 0, a.Next().Compare(b.Key) <= 0, "Next parts a key from all that follow it")
		}
	}
}

// Keys of different rules meet while a board is being built, so this mixes plain ones with any bytes.
func TestKeysSortAsTheirBytesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	value := func() int64 { return oneOf[int64](random, -MaxScore, -256, -1, 0, 0, 0, 1, 255, 256, MaxScore) }
	key := func() Key {
		tier := oneOf(random, 0, 0, 0, tierOf(0, false), tierOf(0, true), tierOf(maxTieredCells, false))
		tiebreaks := oneOf(random, "", "", "\x00", "\x7f", "\x7f\xff", strings.Repeat("\xff", tooManyTiebreakBytes))
		return Key{value(), value(), Instant(value()), value(), tier, tiebreaks}
	}
	for range 20_000 {
		a, b := key(), key()
		want := cmp.Or(cmp.Compare(b.StoredScore(), a.StoredScore()), bytes.Compare(b.StoredTiebreak(), a.StoredTiebreak()))
		require.Equal(t, want, a.Compare(b))
		require.Equal(t, a.IsUnranked(), AfterRanked.Compare(a) < 0)
		parsed, err := ParseCursor(a.Cursor())
		require.NoError(t, err)
		require.Equal(t, a, parsed)
	}
	require.Len(t, Key{Score: 1, Seq: 1}.StoredTiebreak(), 24, "stored rows and old cursors have this length")
}

func TestTiedKeysShareAPrefixOfTheirTiebreak(t *testing.T) {
	entries := randomBoard(rand.New(rand.NewPCG(2, 13)), 100)
	for _, ties := range []Ties{Earliest, Shared, EarliestShared} {
		shared := func(k Key) []byte {
			b := k.StoredTiebreak()
			return b[:len(b)-ties.UnsharedBytes()]
		}
		for _, a := range entries {
			for _, b := range entries {
				tied := slices.Equal(decidingFields(ties, a.Key), decidingFields(ties, b.Key))
				require.Equal(t, tied, a.StoredScore() == b.StoredScore() && bytes.Equal(shared(a.Key), shared(b.Key)))
			}
		}
	}
}

func TestARankIsOnePlusTheBetterEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 13))
	entries := randomBoard(random, 200)
	slices.SortFunc(entries, func(a, b Entry) int { return a.Compare(b.Key) })
	board := &Prefix{Entries: entries, Of: int64(len(entries))}
	for _, ties := range []Ties{Earliest, Shared, EarliestShared} {
		ranked := make([]Ranked, len(entries))
		for i, e := range entries {
			ranked[i] = Ranked{Entry: e, Rank: 1}
			for _, other := range entries {
				if slices.Compare(decidingFields(ties, other.Key), decidingFields(ties, e.Key)) < 0 {
					ranked[i].Rank++
				}
			}
		}
		for i, e := range entries {
			above, limit := random.IntN(3), 1+random.IntN(3)
			runs, err := ties.Runs(board, []Lookup{
				{UserID: e.UserID, Above: above, Limit: limit}, {Offset: int64(i), Limit: limit}, {After: e.Key, Limit: limit},
			})
			require.NoError(t, err)
			end := min(i+limit, len(entries))
			require.Equal(t, ranked[max(i-above, 0):end], runs[0].Entries, "%s: around %d", ties, i)
			require.Equal(t, Run{Entries: ranked[i:end], More: end < len(entries), Offset: int64(i)}, runs[1], "%s: at %d", ties, i)
			require.Equal(t, ranked[i+1:min(end+1, len(entries))], runs[2].Entries, "%s: after %d", ties, i)
		}
	}
}

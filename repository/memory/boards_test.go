package memory

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// These tests only reserve room. Package repository tests boards that are filled from a database.

// tenth is the entries of a board that takes a little less than a tenth of the budget.
const budget, tenth = 10_000_000, 12_000

func want(bs *Boards, name string, total, uses int64) (isHeld bool) {
	id := ID{PartitionID: name}
	bs.Want(id, ranking.Version{}, total, uses)
	return bs.Get(id) != nil
}

func TestOnlyABoardWithEntriesThatCanFitIsHeld(t *testing.T) {
	bs := New(budget)
	require.False(t, want(bs, "empty", 0, 1000))
	require.False(t, want(bs, "huge", 11*tenth, 1000))
	require.False(t, want(New(0), "turned off", 1, 1000))
	require.True(t, want(bs, "fits", 9*tenth, 1))
	require.Len(t, bs.Wanted(), 1)
	want(bs, "fits", 9*tenth, 1)
	require.Len(t, bs.Wanted(), 1, "a board is queued once")
}

func TestABusyBoardTakesThePlaceOfQuietOnes(t *testing.T) {
	bs := New(budget)
	for i := range 9 {
		require.True(t, want(bs, fmt.Sprint(i), tenth, int64(100*(1+i))))
	}
	for i := range 5000 {
		require.False(t, want(bs, fmt.Sprint("visited once ", i), tenth, 1))
	}
	require.False(t, want(bs, "busy", 2*tenth, 400), "it is not twice as busy as the two that it would evict")
	require.True(t, want(bs, "busy", 2*tenth, 400))
	for i := range 9 {
		require.Equal(t, i >= 2, bs.HoldsAny(fmt.Sprint(i)), i)
	}
	require.LessOrEqual(t, bs.Usage().Bytes, int64(budget))
}

func TestAnIdleBoardGivesItsRoomBack(t *testing.T) {
	bs := New(budget)
	want(bs, "idle", tenth, 1)
	for range maxIdleAges {
		want(bs, "used", tenth, 1)
		bs.Age()
	}
	require.True(t, bs.HoldsAny("idle"))
	bs.Age()
	require.False(t, bs.HoldsAny("idle"))
	require.Equal(t, Usage{Bytes: boardBytes + minEntryBytes*tenth, Filling: 1}, bs.Usage())
}

func TestOnePartitionHoldsALimitedNumberOfBoards(t *testing.T) {
	bs := New(budget)
	for i := range 2 * maxBoardsOfPartition {
		bs.Want(ID{"c", ranking.Board{Division: fmt.Sprint(i)}}, ranking.Version{}, 1, 1)
		if len(bs.Wanted()) > 0 {
			<-bs.Wanted()
		}
	}
	require.Equal(t, maxBoardsOfPartition, bs.Usage().Filling)
	require.True(t, want(bs, "another", 1, 1))
}

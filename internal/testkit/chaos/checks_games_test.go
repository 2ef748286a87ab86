package chaos

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheChecksOfLeaguesAndTrimming(t *testing.T) {
	seats := []Seat{{"a", "L1"}, {"b", "L1"}, {"c", "L2"}}
	require.NoError(t, (&Leagues{Size: 2, Told: seats[:2], Logged: seats}).check())
	require.ErrorContains(t, (&Leagues{Size: 1, Logged: seats}).check(), "more than 1")
	require.ErrorContains(t, (&Leagues{Size: 2, Logged: append(seats, Seat{"a", "L2"})}).check(), "both L1 and L2")
	require.ErrorContains(t, (&Leagues{Size: 2, Told: []Seat{{"a", "L2"}}, Logged: seats}).check(), `the log has "L1"`)

	trim := Trimming{Sums: map[string]int64{"a": 5}, Entries: []Entry{{1, "a", 5}}}
	require.NoError(t, trim.check())
	trim.Entries[0].Score = 4
	require.ErrorContains(t, trim.check(), "add up to")
}

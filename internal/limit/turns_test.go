package limit

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAKeyHasOneSemaphoreUntilItsLastMemberLeaves(t *testing.T) {
	var b Turns
	slots, _, leaveFirst := b.Join("a", 2)
	same, members, leaveSecond := b.Join("a", 2)
	other, othersMembers, leaveOther := b.Join("b", 2)
	require.Equal(t, slots, same)
	require.NotEqual(t, slots, other)
	require.Equal(t, []int{2, 2, 1}, []int{cap(slots), members, othersMembers})

	leaveFirst()
	leaveOther()
	require.Len(t, b.queues, 1)
	leaveSecond()
	require.Empty(t, b.queues)
}

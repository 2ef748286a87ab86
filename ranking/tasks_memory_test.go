package ranking

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

const slowDecay = `"decay":{"function":"linear","initial":1000,"minimum":0,"decay":1}`

// parseLongList returns a list of the most tasks, which all have the same fields, and the bytes that it holds.
func parseLongList(t *testing.T, fields string) (*TaskList, int) {
	tasks := make([]string, maxTasks)
	for i := range tasks {
		tasks[i] = fmt.Sprintf(`{"id":"task%d",%s}`, i, fields)
	}
	return testkit.HeapHeldBy(func() *TaskList {
		list, err := ParseTasks([]byte("[" + strings.Join(tasks, ",") + "]"))
		require.NoError(t, err)
		t.Cleanup(func() { clear(tasks) }) // It must not be freed while the heap is measured.
		return list
	})
}

func TestADecayingTaskHoldsNoTableOfValues(t *testing.T) {
	_, held := parseLongList(t, slowDecay)
	require.Less(t, held, 1000*maxTasks)
}

func TestOnlyOtherValuesChangeATask(t *testing.T) {
	list := func(text string) *TaskList {
		s, err := withTasks(text)
		require.NoError(t, err)
		return s.Tasks
	}
	line := list(`[{"id":"A","decay":{"function":"linear","initial":9,"minimum":4,"decay":2}}]`)
	require.Empty(t, line.Changed(list(`[{"id":"A","title":"Apples","values":[9,7,5,4]}]`)))
	require.Contains(t, line.Changed(list(`[{"id":"A","values":[9,7,5,4,3]}]`)), "A")
	require.Contains(t, line.Changed(list(`[{"id":"A"}]`)), "A")
}

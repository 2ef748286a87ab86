package ranking

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func withTasks(tasks string) (Settings, error) {
	return DefaultSettings().With(Patch{"tasks": []byte(tasks)})
}

func TestTheShorthandsGiveTheirFormulas(t *testing.T) {
	s, err := withTasks(`[{"id":"line","decay":{"function":"linear","initial":500,"minimum":100,"decay":7}},
		{"id":"curve","decay":{"function":"logarithmic","initial":500,"minimum":100,"decay":1000}}]`)
	require.NoError(t, err)
	for n := int64(1); n < 1200; n++ {
		k := float64(n - 1)
		require.EqualValues(t, max(500-7*k, 100), s.Value("line", n), n)
		require.EqualValues(t, max(math.Ceil(500-400*k*k/1e6), 100), s.Value("curve", n), n)
	}
	require.EqualValues(t, 500, s.Value("curve", 0))
}

func TestABadTaskIsNamed(t *testing.T) {
	for tasks, mentions := range map[string]string{
		`[{"id":"A"},{"id":"A"}]`:          "tasks[1].id",
		`[{"label":"A"}]`:                  "tasks[0].id",
		`[{"id":"A","color":"red"}]`:       "tasks[0].color",
		`[{"id":"A","points":1}]`:          "tasks must be a list",
		`[{"id":"A","values":[]}]`:         "tasks[0].values",
		`[{"id":"A","values":[-1]}]`:       "tasks[0].values",
		`[{"id":"A","values":[1.5]}]`:      "decimal places",
		`[{"id":"A","decay":{"decay":1}}]`: "tasks[0].decay.function",
		`[{"id":"A","decay":{"function":"linear","initial":5000,"decay":1}}]`: "within 1000 solves",
		`[{"id":"A","values":[` + strings.Repeat("1,", MaxValues) + `1]}]`:    "1 to 1000 numbers",
		`[` + strings.Repeat(`{"id":"A"},`, maxTasks) + `{"id":"A"}]`:         "up to 500",
		`[{"id":"A","values":[1],"decay":{"function":"linear","decay":1}}]`:   "give one of them",
	} {
		_, err := withTasks(tasks)
		require.ErrorContains(t, err, mentions, "%.80s", tasks)
	}
	s, err := withTasks(`[{"id":"A","values":[1]}]`)
	require.NoError(t, err)
	for name, value := range map[string]string{"order": `"asc"`, "operator": `"set"`, "periods": `["daily"]`} {
		_, err := s.With(Patch{name: []byte(value)})
		require.ErrorContains(t, err, "values that decay", name)
	}
}

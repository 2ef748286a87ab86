package results

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRepeatsAreFoundInEveryShare(t *testing.T) {
	const keys = 1000
	var repeats Repeats
	defer repeats.Close()
	for round, value := range []string{"first", "first", "other"} {
		for key := range keys {
			require.NoError(t, repeats.Add(round*keys+key, strconv.Itoa(key), value))
		}
	}
	found := map[int]bool{}
	require.NoError(t, repeats.Find(func(line, first int) {
		require.Equal(t, 2*keys+first, line)
		found[first] = true
	}))
	require.Len(t, found, keys)
}

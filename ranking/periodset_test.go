package ranking

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPeriodSetAgreesWithAMap(t *testing.T) {
	const seasons = 14 // so that S9 must sort before S10
	random := rand.New(rand.NewPCG(1, 2))
	var set periodSet
	var want [seasons + 2]bool
	for range 2000 {
		n := 1 + random.IntN(seasons)
		name := fmt.Sprint("S", n)
		if want[n] = random.IntN(2) == 0; want[n] {
			set = set.with(periodRun{name, name})
		} else {
			set = set.without(name)
		}
		runs := 0
		for n := 1; n < len(want); n++ {
			require.Equal(t, want[n], set.has(fmt.Sprint("S", n)), "S%d in %v", n, set)
			if want[n] && !want[n-1] {
				runs++
			}
		}
		require.Equal(t, runs, set.runs(), "%v", set)
	}
}

func TestTooManyGapsBetweenSealsAreRefused(t *testing.T) {
	p, err := FirstPartition("c", Patch{"periods": []byte(`["daily"]`)}, 0)
	require.NoError(t, err)
	for n := range maxSealedRuns {
		_, err := p.Seal(date(2*n).String(), contestStart)
		require.NoError(t, err)
	}
	_, err = p.Seal(date(2*maxSealedRuns).String(), contestStart)
	require.ErrorContains(t, err, "gaps")
}

package chaos

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASealedSeriesIsCheckedAgainstItsSources(t *testing.T) {
	// In each source A has 5 at 20 ms and 7 from 50 to 60 ms, and B has 7 from 30 to 40 ms.
	for name, c := range map[string]struct {
		series  Series
		verdict string
	}{
		"whole":             {Series{Sent: 70 * ms, Answered: 80 * ms, Entries: []Entry{{1, "B", 14}, {2, "A", 14}}}, ""},
		"a write under way": {Series{Sent: 55 * ms, Answered: 80 * ms, Entries: []Entry{{1, "B", 14}, {2, "A", 12}}}, ""},
		"a lost write":      {Series{Sent: 70 * ms, Answered: 80 * ms, Entries: []Entry{{1, "B", 14}, {2, "A", 12}}}, "gives A 12"},
		"a later write":     {Series{Sent: 42 * ms, Answered: 45 * ms, Entries: []Entry{{1, "B", 14}, {2, "A", 12}}}, "gives A 12"},
		"a lost user":       {Series{Sent: 70 * ms, Answered: 80 * ms, Entries: []Entry{{1, "A", 14}}}, "lacks B"},
		"a stranger":        {Series{Sent: 22 * ms, Answered: 25 * ms, Entries: []Entry{{1, "A", 10}, {2, "X", 0}}}, "has X"},
	} {
		t.Run(name, func(t *testing.T) {
			h, other := soundHistory(), soundHistory().Contests[0]
			other.ID = "d"
			c.series.ID, c.series.Sources, c.series.Final = "s", []string{"c", "d"}, true
			h.Contests, h.Series = append(h.Contests, other), []*Series{&c.series}
			if c.verdict != "" {
				require.ErrorContains(t, h.Check(), c.verdict)
				return
			}
			require.NoError(t, h.Check())
			c.series.Final = false
			require.ErrorContains(t, h.Check(), "not final")
		})
	}
}

package ranking

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A record with a long log has only its rows to go by, and a replay is the reference.
func TestHidesRemovalsAndDivisionsNeedNoLog(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const day = Instant(24 * time.Hour / time.Microsecond)
	for _, operator := range []Operator{Add, Best, Set} {
		p := &Partition{Settings: DefaultSettings()}
		p.Operator, p.Periods, p.FreezeAt = operator, []PeriodKind{Weekly}, new(150*day)
		record, logged := &Record{UserID: "A", LongLog: true}, &Record{UserID: "A", Whole: true}
		for seq := range int64(300) {
			e := Event{Seq: seq + 1, Kind: KindScore, At: Instant(seq) * day, Task: []string{"", "x", "y"}[random.IntN(3)], Score: random.Int64N(5)}
			if random.IntN(4) == 0 {
				e.Kind = []EventKind{KindHide, KindUnhide, KindUnhide, KindDivision, KindDivision, KindRemove}[random.IntN(6)]
				e.Divisions = []string{"KR", "US"}[:random.IntN(3)]
			}
			logged.Log = append(logged.Log, e)
			want := logged.Replay(p)
			if record.addEvent(p, e); record.stale {
				require.Equal(t, KindUnhide, e.Kind)
				record = &Record{UserID: "A", LongLog: true, Entrant: want.Entrant, Tallies: want.Tallies, Cells: want.Cells}
			}
			require.Empty(t, record.FaultsAgainst(p, want), fmt.Sprint(operator, " at ", e.Seq))
		}
	}
}

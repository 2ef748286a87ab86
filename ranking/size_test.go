package ranking

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// A weight may be too high by a half, and too low only by what the allocator rounds up.
func requireWeighs(t *testing.T, held, weight int, what string) {
	t.Helper()
	require.GreaterOrEqual(t, weight, held*9/10, what)
	require.LessOrEqual(t, weight, held*3/2, what)
}

func TestAListOfTasksWeighsWhatItHolds(t *testing.T) {
	for _, fields := range []string{
		slowDecay,
		`"title":"` + strings.Repeat("<", MaxNameRunes) + `"`,
		`"values":[` + strings.Repeat("1,", 129) + `1]`,
	} {
		list, held := parseLongList(t, fields)
		requireWeighs(t, held, list.Size(), fields[:10])
	}
}

func TestAPastAndItsStandingWeighWhatTheyHold(t *testing.T) {
	p, err := FirstPartition("c", nil, 0)
	require.NoError(t, err)
	const events, start = 20_000, Instant(1_750_000_000_000_000)
	for _, shape := range []struct{ users, idBytes int }{{events, 8}, {events, MaxIDBytes}, {10, 8}} {
		past, held := testkit.HeapHeldBy(func() *Past {
			builder, seq := new(Past).Extend(p, Overall), int64(0)
			for user := range shape.users {
				r := &Record{UserID: fmt.Sprintf("%0*d", shape.idBytes, user)}
				for range events / shape.users {
					seq++
					r.Log = append(r.Log, Event{Seq: seq, Kind: KindScore, At: start + Instant(seq), Score: 1000})
				}
				builder.AddLog(r)
			}
			return builder.Build(nil)
		})
		requireWeighs(t, held, past.Size(), fmt.Sprint(shape))
		if shape.users == events {
			standing, held := testkit.HeapHeldBy(func() *PastStanding { return past.Before(math.MaxInt64) })
			requireWeighs(t, held, standing.Size(), fmt.Sprint(shape))
		}
	}
}

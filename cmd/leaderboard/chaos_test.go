package main

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/chaos"
)

// The defaults make each fault once. `make chaos` asks for a long run.
var (
	chaosSeed    = flag.Uint64("chaos.seed", 1, "seed of the faults and the requests")
	chaosFaults  = flag.Int("chaos.faults", chaos.FaultKinds, "the fewest faults")
	chaosWrites  = flag.Int("chaos.writes", 1000, "the fewest acknowledged writes")
	chaosCalm    = flag.Duration("chaos.calm", 2*time.Second, "time before the first fault")
	chaosPause   = flag.Duration("chaos.pause", chaos.Outage, "length of every second pause of an instance")
	chaosOut     = flag.String("chaos.out", "../../results/chaos", "folder for the history of a failed run")
	chaosRecheck = flag.String("chaos.recheck", "", "a saved history to check, in place of a new run")
)

func TestThePromisesHoldUnderFaults(t *testing.T) {
	if *chaosRecheck != "" {
		require.NoError(t, chaos.Recheck(t.Output(), *chaosRecheck))
		return
	}
	dir := t.TempDir()
	chaos.Run(t, chaos.Config{
		Seed: *chaosSeed, MinFaults: *chaosFaults, MinWrites: *chaosWrites,
		Calm: *chaosCalm, LongPause: *chaosPause, HistoryDir: *chaosOut,
		Serve: func(flags ...string) chaos.Instance {
			s := serve(t, dir, flags...)
			return chaos.Instance{Client: s.Client, Process: s.cmd.Process, Wait: func() string {
				<-s.ended
				_ = s.cmd.Wait() // It was killed, so its status says nothing.
				return s.output.String()
			}}
		},
		Verify: func(flags ...string) { succeeds(t, dir, append([]string{"verify"}, flags...)...) },
	})
}

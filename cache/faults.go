package cache

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
)

// recoveredAfter is how long no call must fail before a fault counts as over.
// One success proves little, since a full Redis still takes reads and deletions.
const recoveredAfter = 5 * time.Second

// A faultLog tells the operator why calls to Redis fail. However many fail, it
// warns of each kind of fault once a minute.
type faultLog struct {
	log *slog.Logger
	// warned is set from a warning until the recovery is logged. It spares the
	// calls to a healthy Redis the mutex.
	warned atomic.Bool

	mu          sync.Mutex
	lastFailure time.Time
	warnings    limit.LogThrottle
}

// observe takes the outcome of one call.
func (f *faultLog) observe(err error) {
	if err == nil && !f.warned.Load() {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		if f.warned.Load() && time.Since(f.lastFailure) >= recoveredAfter {
			f.warned.Store(false)
			f.log.Info("Redis answers again")
		}
		return
	}
	f.lastFailure = time.Now()
	message := faultMessage(err)
	if f.warnings.Allow(message) {
		f.warned.Store(true)
		f.log.Warn(message, "error", err)
	}
}

func faultMessage(err error) string {
	switch replyCode(err) {
	case "":
		return "Redis does not answer; reading from the database"
	case "OOM":
		return "Redis is out of memory; reading from the database. " +
			"Raise maxmemory, or set a maxmemory-policy that evicts"
	default:
		return "Redis refuses a call; reading from the database"
	}
}

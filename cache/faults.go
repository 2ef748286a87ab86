package cache

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// repeatWarningAfter is how often the log mentions a fault that goes on.
	repeatWarningAfter = time.Minute
	// recoveredAfter is how long no call must fail before a fault counts as over.
	// One success proves little, since a full Redis still takes reads and deletions.
	recoveredAfter = 5 * time.Second
)

// A faultLog tells the operator why calls to Redis fail. However many fail, it
// warns of each kind of fault once in repeatWarningAfter.
type faultLog struct {
	log *slog.Logger
	// warned is set from a warning until the recovery is logged. It spares the
	// calls to a healthy Redis the mutex.
	warned atomic.Bool

	mu          sync.Mutex
	lastFailure time.Time
	lastWarning map[string]time.Time // by message
}

func newFaultLog(log *slog.Logger) *faultLog {
	return &faultLog{log: log, lastWarning: map[string]time.Time{}}
}

// observe takes the outcome of one call.
func (f *faultLog) observe(err error, now time.Time) {
	if err == nil && !f.warned.Load() {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		if f.warned.Load() && now.Sub(f.lastFailure) >= recoveredAfter {
			f.warned.Store(false)
			f.log.Info("Redis answers again")
		}
		return
	}
	f.lastFailure = now
	message := faultMessage(err)
	if now.Sub(f.lastWarning[message]) >= repeatWarningAfter {
		f.lastWarning[message] = now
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

package limit

import (
	"sync"
	"time"
)

// repeatAfter is how often the log mentions a fault that goes on.
const repeatAfter = time.Minute

// A LogThrottle keeps an outage from flooding the log. Its zero value is ready to use.
type LogThrottle struct {
	mu       sync.Mutex
	loggedAt map[string]time.Time
}

// Allow reports whether to log a message now, which is so once a minute for each message.
// Every message is remembered, so details such as an error belong in the log's attributes.
func (t *LogThrottle) Allow(message string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.loggedAt[message]) < repeatAfter {
		return false
	}
	if t.loggedAt == nil {
		t.loggedAt = map[string]time.Time{}
	}
	t.loggedAt[message] = time.Now()
	return true
}

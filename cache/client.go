package cache

import (
	"errors"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// The breaker reports an outage once; go-redis would report every dial.
func init() { logging.Disable() }

// newClient turns off go-redis's patience, with which one call to a hanging
// server takes 25 s.
func newClient(url string) (redis.UniversalClient, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's message may quote a password.
		return nil, errors.New("the Redis URL must look like redis://[user:password@]host:6379[/database]")
	}
	options.ContextTimeoutEnabled = true
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.DialTimeout = callTimeout
	options.Protocol = 2
	return redis.NewClient(options), nil
}

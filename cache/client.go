package cache

import (
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// The breaker reports an outage once; go-redis would report every dial.
func init() { logging.Disable() }

// The parsers' own messages may quote a password.
var errURL = errors.New("the Redis URL must look like redis://[user:password@]host:6379[/database], " +
	"redis+cluster://host:6379[?addr=host:6379] or redis+sentinel://host:26379?master_name=NAME, with rediss for TLS")

// newClient turns off go-redis's patience, with which one call to a hanging
// server takes 25 s. Each topology has its own parser and its own options.
func newClient(url string) (redis.UniversalClient, error) {
	const noRetries, resp2 = -1, 2
	scheme, rest, _ := strings.Cut(url, "://")
	scheme, topology, _ := strings.Cut(scheme, "+")
	switch url = scheme + "://" + rest; topology {
	case "":
		if o, err := redis.ParseURL(url); err == nil {
			o.ContextTimeoutEnabled, o.MaxRetries, o.DialerRetries, o.DialTimeout, o.Protocol = true, noRetries, 1, callTimeout, resp2
			return redis.NewClient(o), nil
		}
	case "cluster":
		if o, err := redis.ParseClusterURL(url); err == nil {
			o.ContextTimeoutEnabled, o.MaxRetries, o.DialerRetries, o.DialTimeout, o.Protocol = true, noRetries, 1, callTimeout, resp2
			return redis.NewClusterClient(o), nil
		}
	case "sentinel":
		if o, err := redis.ParseFailoverURL(url); err == nil && o.MasterName != "" {
			o.ContextTimeoutEnabled, o.MaxRetries, o.DialerRetries, o.DialTimeout, o.Protocol = true, noRetries, 1, callTimeout, resp2
			return redis.NewFailoverClient(o), nil
		}
	}
	return nil, errURL
}

// Package cache keeps the top of each board in a Redis ZSet.
//
// A ZSet is always an exact prefix of its board at one version of the contest.
// A contest has these keys, which share a hash tag and expire together:
//
//	leaderboard:{ID}:head        hash
//	    version                  the contest's version, which all its ZSets show
//	    contest                  its settings at that version
//	    size                     its cache_size
//	    checked                  when the database last confirmed it, in Redis's ms
//	    board:NAME               the total of each cached board
//	    lease                    present instead of the above, while a reader fills
//	leaderboard:{ID}:board:NAME  ZSet: score, and tiebreak + user id as the member
//
// A ZSet counts only while the head lists it and it has the size that its
// total calls for, so any key may be evicted at any time. Every operation is
// one script, and is harmless to repeat.
package cache

import (
	"context"
	"embed"
	"errors"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
)

const (
	// callTimeout is what a hanging Redis costs a request, until the breaker opens.
	callTimeout = 250 * time.Millisecond
	// breakerFailures in a row make calls fail at once for breakerPause.
	breakerFailures = 3
	breakerPause    = time.Second
)

const keyPrefix = "leaderboard:{"

// A Cache is a Redis deployment. Any error from it means "do without".
type Cache struct {
	client  redis.UniversalClient
	breaker *gobreaker.CircuitBreaker[[]string]
}

// Open returns the cache at a URL. It does not connect until it is used.
func Open(url string, log *slog.Logger) (*Cache, error) {
	client, err := newClient(url)
	if err != nil {
		return nil, err
	}
	breaker := gobreaker.NewCircuitBreaker[[]string](gobreaker.Settings{
		Timeout:     breakerPause,
		ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= breakerFailures },
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if to == gobreaker.StateClosed {
				log.Info("Redis answers again")
			} else if from == gobreaker.StateClosed {
				log.Warn("Redis does not answer; reading from the database")
			}
		},
	})
	return &Cache{client: client, breaker: breaker}, nil
}

// Ping reports whether Redis answers.
func (c *Cache) Ping(ctx context.Context) error { return c.client.Ping(ctx).Err() }

// BreakerState is 0 while Redis answers, 1 while it is tried again, and 2
// while it is not called.
func (c *Cache) BreakerState() int { return int(c.breaker.State()) }

// Connections returns how many are open.
func (c *Cache) Connections() int { return int(c.client.PoolStats().TotalConns) }

// Close closes every connection.
func (c *Cache) Close() error { return c.client.Close() }

//go:embed lua
var sources embed.FS

// script returns a script with the shared functions before it.
func script(name string) *redis.Script {
	shared, sharedErr := sources.ReadFile("lua/shared.lua")
	body, err := sources.ReadFile("lua/" + name + ".lua")
	if err := errors.Join(sharedErr, err); err != nil {
		panic(err)
	}
	return redis.NewScript(string(shared) + string(body))
}

// run calls a script on a contest. Arguments and results are all strings,
// since Lua would print a 15-digit number with only 14.
//
// The caller's cancellation is ignored: a client that hangs up must neither
// leave a commit unapplied nor count against Redis.
func (c *Cache) run(ctx context.Context, s *redis.Script, contestID string, args ...string) ([]string, error) {
	return c.breaker.Execute(func() ([]string, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		return s.Run(ctx, c.client, []string{keyPrefix + contestID + "}:head"}, args).StringSlice()
	})
}

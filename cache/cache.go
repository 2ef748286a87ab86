// Package cache keeps the top of each board in a Redis ZSet.
//
// A ZSet that is served is always an exact prefix of its board at one version
// of the partition. A partition has these keys, which share a hash tag and all expire.
// Each begins with leaderboard:DATABASE:, so that several databases can use one Redis.
//
//	{ID}:head                    hash
//	    version                  the partition's version
//	    contest, size, mark      its settings, cache_size and [ranking.Mark] at that version
//	    deep                     whether that size is above [Depths.Shallow]
//	    checked                  when the database last confirmed it, in Redis's ms
//	    lease                    present instead of the version, while a reader fills
//	    board:NAME               JSON: how many members the board has held, when it
//	                             was read, and either its total, if it shows the
//	                             version, or its [Progress]
//	{ID}:board:NAME              ZSet: score, and prefix + user id as the member; see members.go
//	{ID}:users:NAME              hash from user id to prefix; only of a deep board
//
// A board counts only while the head lists it and its keys have the size that
// the head records, so any key may be evicted at any time. Every change is one
// script, is harmless to repeat, and touches a bounded number of members.
package cache

import (
	"context"
	"embed"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// callTimeout is what a hanging Redis costs a request, until the breaker opens.
const callTimeout = 250 * time.Millisecond

// keyPrefix begins every key, and is what an ACL allows.
const keyPrefix = "leaderboard:"

// Depths tell a deep cache from a shallow one. A shallow board is filled in one
// step, read whole, and dropped when it misses a commit. A deep one is filled
// and read in parts, and catches up from the log.
type Depths struct {
	Shallow ranking.CacheSize // the largest size that is not deep
	Top     int               // entries of a deep board that [Cache.Top] returns
	Chunk   int               // entries or events in one Step
	Piece   int               // entries that one script adds to the end of a board
}

// A Cache is a Redis deployment. After any error from it, the caller should use the database.
type Cache struct {
	// Depths may be set before the first call, all above zero and alike on every instance.
	Depths Depths
	// Database is the identity of the database that is cached. The service sets it, before the first call.
	Database string

	client     redis.UniversalClient
	lastParsed limit.Cache[string, parsedHead]
	breakers   *breakers
	faults     *faultLog
}

// Deep reports whether a partition's boards are cached in depth.
func (c *Cache) Deep(p *ranking.Partition) bool { return p.CacheSize > c.Depths.Shallow }

// TopSize is how many entries [Cache.Top] returns and [Cache.Fill] takes.
func (c *Cache) TopSize(p *ranking.Partition) int {
	if c.Deep(p) {
		return c.Depths.Top
	}
	return int(p.CacheSize)
}

// Open returns the cache at a URL. It does not connect until it is used.
func Open(url string, log *slog.Logger) (*Cache, error) {
	client, err := newClient(url)
	if err != nil {
		return nil, err
	}
	return &Cache{
		Depths:     Depths{Shallow: 1000, Top: 50, Chunk: 250, Piece: 50},
		client:     client,
		lastParsed: newParsedHeads(),
		breakers:   &breakers{byAddress: map[string]*breaker{}},
		faults:     &faultLog{log: log},
	}, nil
}

// Key returns the name in Redis of one of a partition's keys, such as "head".
func (c *Cache) Key(partitionID, name string) string {
	return keyPrefix + c.Database + ":{" + partitionID + "}:" + name
}

// Ping reports whether Redis answers. [Cache.Check] also finds out whether it can be used.
func (c *Cache) Ping(ctx context.Context) error { return c.client.Ping(ctx).Err() }

// BreakerState is 0 while Redis answers, 1 while it is tried again, and 2
// while it is not called. In a cluster it is that of the worst node.
func (c *Cache) BreakerState() int { return c.breakers.worstState() }

// Connections returns the number of open connections to Redis.
func (c *Cache) Connections() int { return int(c.client.PoolStats().TotalConns) }

// Close closes every connection.
func (c *Cache) Close() error { return c.client.Close() }

//go:embed lua
var sources embed.FS

// script joins some files of Lua, after the functions that all scripts share.
func script(names ...string) *redis.Script {
	var source []byte
	for _, name := range append([]string{"shared"}, names...) {
		text, err := sources.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err)
		}
		source = append(source, text...)
	}
	return redis.NewScript(string(source))
}

// run calls a script on a partition. Arguments and results are all strings,
// since Lua would print a 15-digit number with only 14.
func (c *Cache) run(ctx context.Context, s *redis.Script, partitionID string, args ...string) ([]string, error) {
	head := c.Key(partitionID, "head")
	return c.call(ctx, head, func(ctx context.Context) ([]string, error) {
		return s.Run(ctx, c.client, []string{head}, args).StringSlice()
	})
}

// call gives a call to the node of a key its time limit and its breaker.
//
// The caller's cancellation is ignored: a client that hangs up must neither
// leave a commit unapplied nor count against Redis.
func (c *Cache) call(ctx context.Context, key string, fn func(context.Context) ([]string, error)) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	return c.breakerFor(ctx, key).Execute(func() ([]string, error) {
		reply, err := fn(ctx)
		c.faults.observe(err)
		return reply, err
	})
}

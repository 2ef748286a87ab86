package store

import (
	"cmp"
	"context"
	"time"
)

// A CacheStatus says what part the cache had in a read.
type CacheStatus string

// These are the values of the X-Cache header.
const (
	Hit    CacheStatus = "hit"    // answered by the cache
	Miss   CacheStatus = "miss"   // read from the database, and offered to the cache
	Bypass CacheStatus = "bypass" // read without Redis's entries: from a board in memory, or from the database
)

// A Trace is what one request cost in Redis and in the database. It belongs to one goroutine.
// It travels in the request's context, and nothing is recorded if that has none.
type Trace struct {
	Cache    CacheStatus // empty unless a board was read
	Redis    time.Duration
	Database time.Duration
}

type traceKey struct{}

// WithTrace returns a context whose costs are added to t.
func WithTrace(ctx context.Context, t *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, t)
}

// TraceRedis records a call to Redis that has just ended.
func TraceRedis(ctx context.Context, began time.Time) { AddTrace(ctx, Trace{Redis: time.Since(began)}) }

// TraceDatabase records a call to the database that has just ended.
func TraceDatabase(ctx context.Context, began time.Time) {
	AddTrace(ctx, Trace{Database: time.Since(began)})
}

// TraceCache records what part the cache had in a read.
func TraceCache(ctx context.Context, status CacheStatus) { AddTrace(ctx, Trace{Cache: status}) }

// AddTrace records a cost. Work that several requests share is added to each in full.
func AddTrace(ctx context.Context, cost Trace) {
	if t, ok := ctx.Value(traceKey{}).(*Trace); ok {
		t.Cache = cmp.Or(cost.Cache, t.Cache)
		t.Redis += cost.Redis
		t.Database += cost.Database
	}
}

// WorstTrace returns the cost of work that ran side by side. It has the longest of the times, and is a hit
// only if every part was.
func WorstTrace(costs ...Trace) (worst Trace) {
	for _, cost := range costs {
		worst.Redis = max(worst.Redis, cost.Redis)
		worst.Database = max(worst.Database, cost.Database)
		if worst.Cache == "" || worst.Cache == Hit || cost.Cache == Bypass {
			worst.Cache = cmp.Or(cost.Cache, worst.Cache)
		}
	}
	return worst
}

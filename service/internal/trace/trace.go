// Package trace adds up what one request cost in Redis and in the database. The
// sums travel in the request's context, and nothing is recorded if it has none.
package trace

import (
	"cmp"
	"context"
	"time"
)

// A CacheStatus says what part the cache had in a read.
type CacheStatus string

// The statuses.
const (
	Hit    CacheStatus = "hit"
	Miss   CacheStatus = "miss" // read from the database, and offered to the cache
	Bypass CacheStatus = "bypass"
)

// A Trace is what one request cost. It belongs to one goroutine.
type Trace struct {
	Cache    CacheStatus // empty unless a board was read
	Redis    time.Duration
	Database time.Duration
}

type key struct{}

// With returns a context whose costs are added to t.
func With(ctx context.Context, t *Trace) context.Context { return context.WithValue(ctx, key{}, t) }

// Redis records a call to Redis that has just ended.
func Redis(ctx context.Context, began time.Time) { Add(ctx, Trace{Redis: time.Since(began)}) }

// Database records a call to the database that has just ended.
func Database(ctx context.Context, began time.Time) { Add(ctx, Trace{Database: time.Since(began)}) }

// Cache records what part the cache had in a read.
func Cache(ctx context.Context, status CacheStatus) { Add(ctx, Trace{Cache: status}) }

// Add records a cost. Work that several requests share is added to each in full.
func Add(ctx context.Context, cost Trace) {
	if t, ok := ctx.Value(key{}).(*Trace); ok {
		t.Cache = cmp.Or(cost.Cache, t.Cache)
		t.Redis += cost.Redis
		t.Database += cost.Database
	}
}

// Worst returns the cost of work that ran side by side: the longest times, and a hit only if all were.
func Worst(costs ...Trace) (worst Trace) {
	for _, cost := range costs {
		worst.Redis, worst.Database = max(worst.Redis, cost.Redis), max(worst.Database, cost.Database)
		if worst.Cache == "" || worst.Cache == Hit || cost.Cache == Bypass {
			worst.Cache = cmp.Or(cost.Cache, worst.Cache)
		}
	}
	return worst
}

package service

import (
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

type traceKey struct{}

// WithTrace returns a context whose calls to a Service are added to t.
func WithTrace(ctx context.Context, t *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, t)
}

func traceOf(ctx context.Context) *Trace {
	if t, ok := ctx.Value(traceKey{}).(*Trace); ok {
		return t
	}
	return &Trace{}
}

func (t *Trace) redis(since time.Time)    { t.Redis += time.Since(since) }
func (t *Trace) database(since time.Time) { t.Database += time.Since(since) }

// add charges t with work that it shared.
func (t *Trace) add(shared *Trace) {
	t.Redis += shared.Redis
	t.Database += shared.Database
	if shared.Cache != "" {
		t.Cache = shared.Cache
	}
}

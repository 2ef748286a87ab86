package service

import (
	"context"
	"errors"
	"sync"
)

// A relay lets concurrent callers share one call, but only a call that starts
// after they arrive. Whoever comes while a call is running waits for the next.
//
// Joining the running call, as singleflight does, would serve old data: the
// call reads, a write commits and is answered, its client comes here and is
// given what was read before that write.
type relay[K comparable, V any] struct {
	mu    sync.Mutex
	lanes map[K]*lane[V]
}

type lane[V any] struct{ running, next *leg[V] }

type leg[V any] struct {
	done  chan struct{}
	value V
	err   error
	trace Trace
}

var errAbandoned = errors.New("a shared call panicked")

// do returns the result of some caller's fn, which must bound its own time.
func (r *relay[K, V]) do(ctx context.Context, key K, fn func(context.Context) (V, error)) (V, error) {
	mine, ahead, leads := r.join(key)
	if leads {
		if ahead != nil {
			<-ahead.done
		}
		func() {
			defer r.finish(key)
			mine.value, mine.err = fn(WithTrace(ctx, &mine.trace))
		}()
	}
	<-mine.done
	traceOf(ctx).add(&mine.trace)
	return mine.value, mine.err
}

func (r *relay[K, V]) join(key K) (mine, ahead *leg[V], leads bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.lanes[key]
	if l != nil && l.next != nil {
		return l.next, nil, false
	}
	mine = &leg[V]{done: make(chan struct{}), err: errAbandoned}
	if l != nil {
		l.next = mine
		return mine, l.running, true
	}
	if r.lanes == nil {
		r.lanes = map[K]*lane[V]{}
	}
	r.lanes[key] = &lane[V]{running: mine}
	return mine, nil, true
}

func (r *relay[K, V]) finish(key K) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.lanes[key]
	close(l.running.done)
	if l.running, l.next = l.next, nil; l.running == nil {
		delete(r.lanes, key)
	}
}

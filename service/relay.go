package service

import (
	"context"
	"errors"
	"sync"
)

// A relay lets concurrent callers share one call, but only a call that starts
// after they arrive. Whoever comes while a call is running waits for the next,
// and may add questions of type Q to it.
//
// Joining the running call, as singleflight does, would serve old data: the
// call reads, a write commits and is answered, its client comes here and is
// given what was read before that write.
type relay[K, Q comparable, V any] struct {
	mu    sync.Mutex
	lanes map[K]*lane[Q, V]
}

// A plainRelay is one whose callers all want the same.
type plainRelay[K comparable, V any] = relay[K, struct{}, V]

type lane[Q comparable, V any] struct{ running, next *leg[Q, V] }

// A leg is one call.
type leg[Q comparable, V any] struct {
	questions   []Q
	places      map[Q]int // in questions
	load        float64
	start, done chan struct{}

	value V
	err   error
	trace Trace
}

var errAbandoned = errors.New("a shared call panicked")

// do returns the result of some caller's fn, which must bound its own time.
func (r *relay[K, Q, V]) do(ctx context.Context, key K, fn func(context.Context) (V, error)) (V, error) {
	value, _, err := r.ask(ctx, key, nil, 0, func(ctx context.Context, _ []Q) (V, error) { return fn(ctx) })
	return value, err
}

// ask is do with questions. It also says where they are among those that fn was
// given, each of which is there once. Their load is the share of one call that
// they fill. A call that they would overfill starts at once without them, beside
// the running one.
func (r *relay[K, Q, V]) ask(
	ctx context.Context, key K, questions []Q, load float64, fn func(context.Context, []Q) (V, error),
) (value V, places []int, err error) {
	mine, places, leads := r.join(key, questions, load)
	if leads {
		<-mine.start
		func() {
			defer r.finish(key, mine)
			mine.value, mine.err = fn(WithTrace(ctx, &mine.trace), mine.questions)
		}()
	}
	<-mine.done
	traceOf(ctx).add(&mine.trace)
	return mine.value, places, mine.err
}

func (r *relay[K, Q, V]) join(key K, questions []Q, load float64) (mine *leg[Q, V], places []int, leads bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.lanes[key]
	if l == nil {
		if l = new(lane[Q, V]); r.lanes == nil {
			r.lanes = map[K]*lane[Q, V]{}
		}
		r.lanes[key] = l
	}
	if l.next != nil && l.next.load+load > 1 && !l.next.has(questions) {
		close(l.next.start)
		l.next = nil
	}
	if leads = l.next == nil; leads {
		l.next = &leg[Q, V]{start: make(chan struct{}), done: make(chan struct{}), err: errAbandoned}
	}
	mine = l.next
	if places = mine.add(questions, load); l.running == nil {
		l.advance()
	}
	return mine, places, leads
}

func (r *relay[K, Q, V]) finish(key K, ended *leg[Q, V]) {
	close(ended.done)
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.lanes[key]; l == nil || l.running != ended {
		return // it ran beside the lane
	} else if l.next == nil {
		delete(r.lanes, key)
	} else {
		l.advance()
	}
}

func (l *lane[Q, V]) advance() {
	l.running, l.next = l.next, nil
	close(l.running.start)
}

func (g *leg[Q, V]) has(questions []Q) bool {
	for _, q := range questions {
		if _, asked := g.places[q]; !asked {
			return false
		}
	}
	return true
}

func (g *leg[Q, V]) add(questions []Q, load float64) (places []int) {
	if !g.has(questions) {
		if g.load += load; g.places == nil {
			g.places = map[Q]int{}
		}
	}
	for _, q := range questions {
		place, asked := g.places[q]
		if !asked {
			place, g.questions = len(g.questions), append(g.questions, q)
			g.places[q] = place
		}
		places = append(places, place)
	}
	return places
}

package limit

import "sync"

// Turns gives each key, such as a contest's id, a semaphore that exists only while
// somebody holds it or waits for it. Its zero value is ready to use.
type Turns struct {
	mu     sync.Mutex
	queues map[string]*queue
}

type queue struct {
	slots   chan struct{}
	members int
}

// Join returns a key's semaphore of so many slots, and how many callers have joined it,
// this one included. Send to take a slot, in order of arrival, and receive to give it
// back. Call leave at the end, whether or not a slot was taken.
func (b *Turns) Join(key string, size int) (slots chan struct{}, members int, leave func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.queues == nil {
		b.queues = map[string]*queue{}
	}
	q := b.queues[key]
	if q == nil {
		q = &queue{slots: make(chan struct{}, size)}
		b.queues[key] = q
	}
	q.members++
	return q.slots, q.members, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if q.members--; q.members == 0 {
			delete(b.queues, key)
		}
	}
}

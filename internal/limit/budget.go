package limit

import (
	"slices"
	"sync"
	"time"
)

const (
	// When room is short, a transfer is dropped if it has not moved for grace plus
	// the time that it had been moving before. So a client that never reads goes
	// first, and one that has read steadily may pause for longer.
	grace = 3 * time.Second
	// searchEvery keeps a flood of refused claims from each searching all transfers.
	searchEvery = 100 * time.Millisecond
)

// A Budget bounds the memory that clients can make the server hold, such as replies that they
// have yet to read. A claim never waits: it is granted or refused at once, because a queue of
// waiting claims would itself hold that memory.
type Budget struct {
	limit int

	mu         sync.Mutex
	used       int
	shares     map[any]*share
	transfers  map[*Claim]struct{}
	nextSearch time.Time
}

// A share is one thing that takes room, however many claims there are on it.
type share struct {
	key          any
	size, claims int
}

// A Claim keeps room until it is released or dropped.
type Claim struct {
	budget       *Budget
	share        *share // nil once the room is given back
	drop         func()
	began, moved time.Time
}

// NewBudget returns a Budget with all of its room free.
func NewBudget(limit int) *Budget {
	return &Budget{limit: limit, shares: map[any]*share{}, transfers: map[*Claim]struct{}{}}
}

// Claim takes room for an object, dropping stalled transfers if it must. key is a pointer
// to the object, so that claims on one object share its room, or nil for no sharing.
//
// A claim must leave half its own size free, so that large things never crowd out
// smaller ones.
func (b *Budget) Claim(key any, size int) (claim *Claim, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shares[key] == nil && !b.makeRoom(size+size/2) {
		return nil, false
	}
	return &Claim{budget: b, share: b.join(key, size)}, true
}

// fits is true of any size while at most a quarter of the budget is used, so that an
// object larger than the whole budget can still be served.
func (b *Budget) fits(size int) bool {
	return size == 0 || b.used+size <= b.limit || b.used <= b.limit/4
}

func (b *Budget) makeRoom(size int) bool {
	if b.fits(size) {
		return true
	}
	now := time.Now()
	if now.Before(b.nextSearch) {
		return false
	}
	var stalled []*Claim
	for c := range b.transfers {
		if now.Sub(c.moved) > grace+c.moved.Sub(c.began) {
			stalled = append(stalled, c)
		}
	}
	slices.SortFunc(stalled, func(x, y *Claim) int { return x.moved.Compare(y.moved) })
	for _, c := range stalled {
		c.drop()
		c.leave()
		if b.fits(size) {
			return true
		}
	}
	b.nextSearch = now.Add(searchEvery)
	return false
}

func (b *Budget) join(key any, size int) *share {
	s := b.shares[key]
	if s == nil {
		s = &share{key: key, size: size}
		b.used += size
	}
	if key != nil {
		b.shares[key] = s
	}
	s.claims++
	return s
}

func (c *Claim) leave() {
	b, s := c.budget, c.share
	if s == nil {
		return
	}
	c.share = nil
	delete(b.transfers, c)
	s.claims--
	if s.claims == 0 {
		b.used -= s.size
		delete(b.shares, s.key)
	}
}

// Release gives the room back. It does nothing to a claim that is nil or has none.
func (c *Claim) Release() {
	if c == nil {
		return
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.leave()
}

// Exchange moves the claim to another thing, and reports whether that fits.
// If it does not, the claim has no room any more.
func (c *Claim) Exchange(key any, size int) bool {
	b := c.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	shrinks := c.share != nil && size <= c.share.size
	c.leave()
	if !shrinks && b.shares[key] == nil && !b.makeRoom(size) {
		return false
	}
	c.share = b.join(key, size)
	return true
}

// BeginTransfer says that the claim now waits for a client, and may be dropped if
// that stalls. drop must end the wait without blocking. It is called from another
// goroutine, and never after EndTransfer or Release has returned.
func (c *Claim) BeginTransfer(drop func()) {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.drop, c.began = drop, time.Now()
	c.moved = c.began
	c.budget.transfers[c] = struct{}{}
}

// Moved notes that the transfer goes on, and reports false if it has been dropped.
func (c *Claim) Moved() bool {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.moved = time.Now()
	return c.share != nil
}

// EndTransfer keeps the room, which can no longer be lost.
func (c *Claim) EndTransfer() {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	delete(c.budget.transfers, c)
}

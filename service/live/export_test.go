package live

// Waiters returns the number of readers who wait for an event.
func (f *Feed) Waiters() int { return int(f.waiters.Load()) }

package ranking

// HasEntry reports whether any of the user's scores count today.
func (r *Record) HasEntry() bool { return r.hasEntry() }

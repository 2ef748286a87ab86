package limit

// A Split holds one limit for the public and one for callers with a key, so that
// public traffic cannot starve them.
type Split[T any] struct{ Public, Keyed T }

// NewSplit gives each side a Budget of the whole limit.
func NewSplit(limit int) Split[*Budget] { return Split[*Budget]{NewBudget(limit), NewBudget(limit)} }

// For returns one side.
func (s *Split[T]) For(keyed bool) T {
	if keyed {
		return s.Keyed
	}
	return s.Public
}

package budget

// A Split is some kind of room twice over, so that the public cannot use up
// that of the callers who hold a key.
type Split[T any] struct{ Public, Keyed T }

// NewSplit gives each side a Budget of the whole limit.
func NewSplit(limit int) Split[*Budget] { return Split[*Budget]{New(limit), New(limit)} }

// For returns one side.
func (s *Split[T]) For(keyed bool) T {
	if keyed {
		return s.Keyed
	}
	return s.Public
}

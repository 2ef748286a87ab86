package limit

// A PerAudience holds one limit for the public and one for callers with a key, so that
// public traffic cannot starve them.
type PerAudience[T any] struct{ Public, Keyed T }

// NewAudienceBudgets gives each side a Budget of the whole limit.
func NewAudienceBudgets(limit int) PerAudience[*Budget] {
	return PerAudience[*Budget]{NewBudget(limit), NewBudget(limit)}
}

// For returns one side.
func (s *PerAudience[T]) For(keyed bool) T {
	if keyed {
		return s.Keyed
	}
	return s.Public
}

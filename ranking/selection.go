package ranking

import "slices"

// A Selection is a way to read a board: a Window, Friends or Around.
type Selection interface {
	// Lookups returns the lookups to make, and Pick combines their runs into one list.
	Lookups() []Lookup
	Pick(runs []Run) (Run, error)
}

// Select reads one selection from a standing.
func (t Ties) Select(st Standing, s Selection) (Run, error) {
	runs, err := t.Runs(st, s.Lookups())
	if err != nil {
		return Run{}, err
	}
	return s.Pick(runs)
}

// A Window selects consecutive entries: Limit of them, from Offset or else
// from just after a key.
type Window struct {
	Limit  int
	Offset int64
	After  Key // the zero Key stands for none
}

// Lookups implements [Selection].
func (w Window) Lookups() []Lookup {
	return []Lookup{{After: w.After, Offset: w.Offset, Limit: w.Limit}}
}

// Pick implements [Selection].
func (Window) Pick(runs []Run) (Run, error) { return runs[0], nil }

// Friends selects some users, with their ranks on the whole board. The Window
// pages through that list.
type Friends struct {
	UserIDs []string
	Window
}

// Lookups implements [Selection].
func (f Friends) Lookups() (lookups []Lookup) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(f.UserIDs))) {
		lookups = append(lookups, Lookup{UserID: id, Limit: 1})
	}
	return lookups
}

// Pick implements [Selection].
func (f Friends) Pick(runs []Run) (Run, error) {
	var found []Ranked
	for _, run := range runs {
		found = append(found, run.Entries...)
	}
	if f.After != (Key{}) {
		found = slices.DeleteFunc(found, func(e Ranked) bool { return e.Compare(f.After) <= 0 })
	}
	slices.SortFunc(found, func(a, b Ranked) int { return a.Compare(b.Key) })
	found = found[min(f.Offset, int64(len(found))):]
	return Run{Entries: found[:min(f.Limit, len(found))], More: len(found) > f.Limit}, nil
}

// Around selects one user and up to Each entries on either side.
type Around struct {
	UserID string
	Each   int

	CountsUnranked bool // as in a [Lookup]
}

// Lookups implements [Selection].
func (a Around) Lookups() []Lookup {
	return []Lookup{{UserID: a.UserID, Above: a.Each, Limit: 1 + a.Each, CountsUnranked: a.CountsUnranked}}
}

// Pick implements [Selection].
func (a Around) Pick(runs []Run) (Run, error) {
	if len(runs[0].Entries) == 0 {
		return Run{}, NotFound.Errorf("entry_not_found", "user %q has no entry on this board", a.UserID)
	}
	return runs[0], nil
}

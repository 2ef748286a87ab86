package ranking

import (
	"errors"
	"slices"
	"sort"
)

// A Standing is one board at one moment, in the database or in memory. Every read
// of a board is built from these four methods; see [Ties.Runs].
type Standing interface {
	Total() int64
	// Find returns the entries of those users who have one, in any order.
	Find(userIDs []string) ([]Entry, error)
	// List returns the entries of each stretch.
	List(stretches []Stretch) ([][]Entry, error)
	// CountBefore returns how many entries come before each key.
	CountBefore(keys []Key) ([]int64, error)
}

// A Stretch is up to Limit entries, from a position that counts from zero and
// is below the board's total.
type Stretch struct {
	Position int64
	Limit    int
}

// ErrBeyondPrefix is returned by a Prefix when the answer depends on entries that it lacks.
var ErrBeyondPrefix = errors.New("beyond the known part of the board")

// A Prefix is the first entries of a board. It is a Standing for reads that stay within them.
type Prefix struct {
	Entries []Entry
	Of      int64 // entries on the whole board
}

// PrefixOf reads the first entries of a board.
func PrefixOf(st Standing, limit int) (Prefix, error) {
	if st.Total() == 0 || limit == 0 {
		return Prefix{Of: st.Total()}, nil
	}
	lists, err := st.List([]Stretch{{Limit: limit}})
	if err != nil {
		return Prefix{}, err
	}
	return Prefix{Entries: lists[0], Of: st.Total()}, nil
}

// Whole reports whether p has all of its board.
func (p *Prefix) Whole() bool { return int64(len(p.Entries)) == p.Of }

// Total implements [Standing].
func (p *Prefix) Total() int64 { return p.Of }

// Find implements [Standing].
func (p *Prefix) Find(userIDs []string) ([]Entry, error) {
	var found []Entry
	for _, id := range userIDs {
		if i := slices.IndexFunc(p.Entries, func(e Entry) bool { return e.UserID == id }); i >= 0 {
			found = append(found, p.Entries[i])
		} else if !p.Whole() {
			return nil, ErrBeyondPrefix
		}
	}
	return found, nil
}

// List implements [Standing].
func (p *Prefix) List(stretches []Stretch) (lists [][]Entry, err error) {
	for _, s := range stretches {
		end := min(s.Position+int64(s.Limit), p.Of)
		if end > int64(len(p.Entries)) {
			return nil, ErrBeyondPrefix
		}
		lists = append(lists, p.Entries[s.Position:end])
	}
	return lists, nil
}

// CountBefore implements [Standing].
func (p *Prefix) CountBefore(keys []Key) ([]int64, error) {
	counts := make([]int64, len(keys))
	for i, k := range keys {
		n := sort.Search(len(p.Entries), func(j int) bool { return p.Entries[j].Compare(k) >= 0 })
		if n == len(p.Entries) && !p.Whole() {
			return nil, ErrBeyondPrefix
		}
		counts[i] = int64(n)
	}
	return counts, nil
}

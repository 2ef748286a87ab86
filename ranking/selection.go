package ranking

import "slices"

// A Selection is a way to read a board: a Window, Friends or Around.
type Selection interface {
	Read(Standing, Ties) (Excerpt, error)
}

// An Excerpt is what a Selection finds, best first.
type Excerpt struct {
	Total   int64 // entries on the whole board
	Entries []Ranked
	More    bool // another page follows
}

// A Window selects consecutive entries: Limit of them, from Offset or else
// from just after a key.
type Window struct {
	Limit  int
	Offset int64
	After  Key // the zero Key, which no entry has, stands for none
}

// Read implements [Selection].
func (w Window) Read(st Standing, ties Ties) (Excerpt, error) {
	if w.After != (Key{}) {
		w.After.Seq++
		before, err := st.CountBefore([]Key{w.After})
		if err != nil {
			return Excerpt{}, err
		}
		w.Offset = before[0]
	}
	entries, err := ties.list(st, w.Offset, w.Limit)
	more := len(entries) > 0 && w.Offset+int64(len(entries)) < st.Total()
	return Excerpt{Total: st.Total(), Entries: entries, More: more}, err
}

// Friends selects some users, with their ranks on the whole board. The Window
// pages through that list.
type Friends struct {
	UserIDs []string
	Window
}

// Read implements [Selection].
func (f Friends) Read(st Standing, ties Ties) (Excerpt, error) {
	found, err := st.Find(slices.Compact(slices.Sorted(slices.Values(f.UserIDs))))
	if err != nil {
		return Excerpt{}, err
	}
	if f.After != (Key{}) {
		found = slices.DeleteFunc(found, func(e Entry) bool { return e.Compare(f.After) <= 0 })
	}
	slices.SortFunc(found, func(a, b Entry) int { return a.Compare(b.Key) })
	found = found[min(f.Offset, int64(len(found))):]
	entries, err := ties.Rank(st, found[:min(f.Limit, len(found))])
	return Excerpt{Total: st.Total(), Entries: entries, More: len(found) > f.Limit}, err
}

// Around selects one user and up to Each entries on either side.
type Around struct {
	UserID string
	Each   int
}

// Read implements [Selection]. Those above are read forwards from their
// position, like any page.
func (a Around) Read(st Standing, ties Ties) (Excerpt, error) {
	found, err := st.Find([]string{a.UserID})
	if err != nil {
		return Excerpt{}, err
	}
	if len(found) == 0 {
		return Excerpt{}, NotFound.Errorf("entry_not_found", "user %q has no entry on this board", a.UserID)
	}
	if a.Each == 0 {
		entries, err := ties.Rank(st, found)
		return Excerpt{Total: st.Total(), Entries: entries}, err
	}
	before, err := st.CountBefore([]Key{found[0].Key})
	if err != nil {
		return Excerpt{}, err
	}
	above := min(before[0], int64(a.Each))
	entries, err := ties.list(st, before[0]-above, int(above)+1+a.Each)
	return Excerpt{Total: st.Total(), Entries: entries}, err
}

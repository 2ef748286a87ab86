package ranking

import "slices"

// A Lookup asks for consecutive entries around one of them, the anchor. The anchor is
// the entry of UserID, or else the first after the key After, or else the one at Offset.
// One that names no user and asks for no entries is a count: its run has only the anchor's Offset.
type Lookup struct {
	UserID string
	After  Key // the zero Key, which no entry has, stands for none
	Offset int64

	Above int // entries before the anchor
	Limit int // entries from the anchor on

	// CountsUnranked asks for [Run.Unranked] as well. Only [Partition.Runs] answers that.
	CountsUnranked bool
}

// isSingleEntry reports whether the lookup is one user's entry, which needs no entries around it.
func (l Lookup) isSingleEntry() bool { return l.UserID != "" && l.Above == 0 && l.Limit == 1 }

// IsCount reports whether the lookup asks only where its anchor is.
func (l Lookup) IsCount() bool { return l.UserID == "" && l.Above == 0 && l.Limit == 0 }

// A Run is the answer to a Lookup, best first. It is empty for a user with no entry.
type Run struct {
	Entries []Ranked
	More    bool  // more entries follow; meaningless if the lookup was of one user's entry alone
	Offset  int64 // of the first entry, from the top; meaningless in that case too

	Unranked int64 // entries on the whole board, if the lookup counts them
}

// Runs is [Ties.Runs] on one of the partition's boards. It also counts the unranked entries
// for the lookups that ask, which costs nothing where there can be none.
func (p *Partition) Runs(st Standing, lookups []Lookup) ([]Run, error) {
	runs, err := p.Ties.Runs(st, p.WithRankedCount(lookups))
	if err != nil || len(runs) == len(lookups) {
		return runs, err
	}
	ranked := runs[len(lookups)].Offset
	for i, l := range lookups {
		if l.CountsUnranked {
			runs[i].Unranked = st.Total() - ranked
		}
	}
	return runs[:len(lookups)], nil
}

// WithRankedCount returns the lookups, followed by a count of the ranked entries if any of them needs it.
func (p *Partition) WithRankedCount(lookups []Lookup) []Lookup {
	if !p.MayHaveUnranked() || !slices.ContainsFunc(lookups, func(l Lookup) bool { return l.CountsUnranked }) {
		return lookups
	}
	return append(slices.Clip(lookups), Lookup{After: AfterRanked})
}

// Runs answers several lookups with a fixed number of calls to the standing, so
// that concurrent readers can share the round trips.
func (t Ties) Runs(st Standing, lookups []Lookup) ([]Run, error) {
	found, err := findAnchors(st, lookups)
	if err != nil {
		return nil, err
	}
	positions, err := locate(st, lookups, found)
	if err != nil {
		return nil, err
	}
	stretches := map[int]Stretch{}
	for i, l := range lookups {
		_, has := found[l.UserID]
		needsList := l.UserID == "" && !l.IsCount() || has && !l.isSingleEntry()
		above := min(positions[i], int64(l.Above))
		if needsList && positions[i]-above < st.Total() {
			positions[i] -= above
			stretches[i] = Stretch{Position: positions[i], Limit: int(above) + l.Limit}
		}
	}
	lists := make([][]Entry, len(lookups))
	if err := askAll(st.List, stretches, lists); err != nil {
		return nil, err
	}

	// Only the first entry of a list can share its rank with entries above the list.
	ties := map[int]Key{}
	beforeTies := slices.Clone(positions)
	for i, l := range lookups {
		if e, has := found[l.UserID]; has && l.isSingleEntry() {
			lists[i] = []Entry{e}
			ties[i] = t.First(e.Key)
		} else if t != Earliest && positions[i] > 0 && len(lists[i]) > 0 {
			ties[i] = t.First(lists[i][0].Key)
		}
	}
	if err := askAll(st.CountBefore, ties, beforeTies); err != nil {
		return nil, err
	}
	runs := make([]Run, len(lookups))
	for i, list := range lists {
		runs[i] = t.Run(list, positions[i], beforeTies[i], st.Total())
		if lookups[i].IsCount() {
			runs[i].Offset = positions[i]
		}
	}
	return runs, nil
}

// Run ranks consecutive entries, given the position of the first, the number of
// entries before its tie, and the board's total.
func (t Ties) Run(entries []Entry, position, beforeTie, total int64) Run {
	ranked := make([]Ranked, len(entries))
	rank := beforeTie + 1
	for i, e := range entries {
		if i > 0 && t.First(e.Key) != t.First(entries[i-1].Key) {
			rank = position + int64(i) + 1
		}
		ranked[i] = Ranked{Entry: e, Rank: rank}
	}
	if len(entries) == 0 {
		return Run{Entries: ranked}
	}
	return Run{Entries: ranked, More: position+int64(len(entries)) < total, Offset: position}
}

// findAnchors returns the entries of the users that lookups name.
func findAnchors(st Standing, lookups []Lookup) (map[string]Entry, error) {
	var userIDs []string
	for _, l := range lookups {
		if l.UserID != "" {
			userIDs = append(userIDs, l.UserID)
		}
	}
	if len(userIDs) == 0 {
		return nil, nil
	}
	entries, err := st.Find(userIDs)
	found := make(map[string]Entry, len(entries))
	for _, e := range entries {
		found[e.UserID] = e
	}
	return found, err
}

// locate returns the position of the anchor of each lookup. It skips a lookup of a single entry, which needs none.
func locate(st Standing, lookups []Lookup, found map[string]Entry) ([]int64, error) {
	positions := make([]int64, len(lookups))
	keys := map[int]Key{}
	for i, l := range lookups {
		if e, has := found[l.UserID]; has && !l.isSingleEntry() {
			keys[i] = e.Key
		} else if l.After != (Key{}) {
			keys[i] = l.After.Next()
		}
		positions[i] = l.Offset
	}
	return positions, askAll(st.CountBefore, keys, positions)
}

// askAll asks questions in one call, and puts the answer to questions[i] in answers[i].
func askAll[Q, A any](ask func([]Q) ([]A, error), questions map[int]Q, answers []A) error {
	if len(questions) == 0 {
		return nil
	}
	indexes := make([]int, 0, len(questions))
	list := make([]Q, 0, len(questions))
	for i, q := range questions {
		indexes = append(indexes, i)
		list = append(list, q)
	}
	got, err := ask(list)
	for j := range got {
		answers[indexes[j]] = got[j]
	}
	return err
}

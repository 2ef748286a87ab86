package ranking

import "math"

// Ties says which entries share a rank.
type Ties string

// Each rule compares a prefix of the key.
const (
	Earliest       Ties = "earliest"        // none do
	Shared         Ties = "shared"          // equal score and penalty
	EarliestShared Ties = "earliest_shared" // equal achieved_at too
)

// first returns the key just before all that tie with k, so that a rank is
// always 1 + the entries before some key.
func (t Ties) first(k Key) Key {
	switch t {
	case Shared:
		k.AchievedAt, k.Seq = math.MinInt64, 0
	case EarliestShared:
		k.Seq = 0
	case Earliest:
	}
	return k
}

// A Ranked is an entry and its rank, which starts at 1.
type Ranked struct {
	Entry
	Rank int64
}

// Rank ranks entries from anywhere on a board.
func (t Ties) Rank(st Standing, entries []Entry) ([]Ranked, error) {
	keys := make([]Key, len(entries))
	for i, e := range entries {
		keys[i] = t.first(e.Key)
	}
	before, err := st.CountBefore(keys)
	if err != nil {
		return nil, err
	}
	ranked := make([]Ranked, len(entries))
	for i, e := range entries {
		ranked[i] = Ranked{Entry: e, Rank: before[i] + 1}
	}
	return ranked, nil
}

// list returns consecutive entries with their ranks. Only the first can tie
// with entries that are not listed, so at most one rank must be counted.
func (t Ties) list(st Standing, position int64, limit int) ([]Ranked, error) {
	if position >= st.Total() {
		return nil, nil
	}
	entries, err := st.List(position, limit)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	ranked := make([]Ranked, len(entries))
	for i, e := range entries {
		ranked[i] = Ranked{Entry: e, Rank: position + int64(i) + 1}
	}
	if t != Earliest && position > 0 {
		first, err := t.Rank(st, entries[:1])
		if err != nil {
			return nil, err
		}
		ranked[0] = first[0]
	}
	for i := 1; i < len(ranked); i++ {
		if t.first(ranked[i].Key) == t.first(ranked[i-1].Key) {
			ranked[i].Rank = ranked[i-1].Rank
		}
	}
	return ranked, nil
}

// TopPercent is 100 × rank ÷ total, rounded up to two places.
func TopPercent(rank, total int64) Decimal {
	return Decimal{Units: (10_000*rank + total - 1) / max(total, 1), Places: 2}
}

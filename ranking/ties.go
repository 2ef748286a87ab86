package ranking

import "math"

// Ties says which entries share a rank.
type Ties string

// Each rule compares a prefix of the key.
const (
	Earliest       Ties = "earliest"        // none do
	Shared         Ties = "shared"          // equal in all that comes before achieved_at
	EarliestShared Ties = "earliest_shared" // equal achieved_at too
)

var tieRules = []Ties{Earliest, Shared, EarliestShared}

// beforeEverySeq is also below the seqs in the keys of a copy, which are negative.
const beforeEverySeq = math.MinInt64 + 1

// First returns the key just before all that tie with k, so that a rank is
// always 1 + the entries before some key.
func (t Ties) First(k Key) Key {
	switch t {
	case Shared:
		k.AchievedAt, k.Seq = math.MinInt64, beforeEverySeq
	case EarliestShared:
		k.Seq = beforeEverySeq
	case Earliest:
	}
	return k
}

// UnsharedBytes is how many bytes at the end of [Key.StoredTiebreak] may differ within a tie.
// It is zero where no entries tie.
func (t Ties) UnsharedBytes() int {
	switch t {
	case Shared:
		return stampBytes
	case EarliestShared:
		return stampBytes / 2
	default:
		return 0
	}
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
		keys[i] = t.First(e.Key)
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

// TopPercent is 100 × rank ÷ the total of ranked entries, rounded up to two places.
func TopPercent(rank, total int64) Decimal {
	return Decimal{Units: (10_000*rank + total - 1) / max(total, 1), Places: 2}
}

package ranking

import (
	"math"
	"slices"

	"github.com/shopspring/decimal"
)

// HasPlacePoints reports whether a series takes the ranks on its sources, and not their scores.
func (s *Settings) HasPlacePoints() bool { return len(s.PlacePoints) > 0 }

// checkPlacePoints refuses points that would have to be rounded, since a table of points is meant exactly.
func (s *Settings) checkPlacePoints() error {
	checked := map[Decimal]bool{}
	for _, source := range s.Sources {
		weight := *source.Weight
		for i := 0; i < len(s.PlacePoints) && !checked[weight]; i++ {
			points := s.PlacePoints[i]
			switch scaled := points.exact().Mul(weight.exact()).Shift(int32(s.Decimals)); {
			case !scaled.IsInteger():
				return InvalidField("points", "has %s, which with a weight of %s has more decimal places than "+
					"the series keeps (%d); give the series more decimals", points, weight, s.Decimals)
			case scaled.Abs().GreaterThan(decimal.NewFromInt(MaxScore)):
				return outOfRange("each of points, times each weight,")
			}
		}
		checked[weight] = true
	}
	return nil
}

// Places are the entries of a source that get points, up to as many as the list of points has.
type Places struct {
	ByUser map[string]Ranked
	Leader Key
	// Edge is the last rank that gets points. It is the only one that any number of users may share.
	Edge  Edge
	isCut bool // some who share the edge are not in ByUser
}

// An Edge is a rank, with the bounds of the keys that share it. The zero Edge is that of a board with no
// ranked entry. Its JSON form is stored.
type Edge struct {
	Rank  int64     `json:"rank"`
	First StoredKey `json:"first"`
	Last  StoredKey `json:"last"`
}

func (t Ties) edgeAt(k Key, rank int64) Edge {
	last := k
	if t == Shared {
		last.AchievedAt = math.MaxInt64
	}
	if t != Earliest {
		last.Seq = math.MaxInt64 - 1 // This leaves room for [Key.Next].
	}
	return Edge{Rank: rank, First: StoredKey{t.First(k)}, Last: StoredKey{last}}
}

// Has reports whether an entry with the key has the edge's rank.
func (e Edge) Has(k Key) bool {
	return e.Rank != 0 && e.First.Compare(k) <= 0 && k.Compare(e.Last.Key) <= 0
}

// PlacesOf ranks a source's leaders, which it sorts. They must include the board's first entries, and
// one more of those than there are points.
func (s *Settings) PlacesOf(ties Ties, leaders []Entry) *Places {
	places := &Places{ByUser: make(map[string]Ranked, min(len(leaders), len(s.PlacePoints)))}
	slices.SortFunc(leaders, func(a, b Entry) int { return a.Compare(b.Key) })
	for i, e := range leaders {
		if e.IsUnranked() || i == len(s.PlacePoints) {
			places.isCut = places.Edge.Has(e.Key)
			break
		}
		if i == 0 {
			places.Leader = e.Key
		}
		if !places.Edge.Has(e.Key) {
			places.Edge = ties.edgeAt(e.Key, int64(i)+1)
		}
		places.ByUser[e.UserID] = Ranked{Entry: e, Rank: places.Edge.Rank}
	}
	return places
}

// Find returns the places of those users who have one, and the other users if they may share the edge.
func (p *Places) Find(userIDs []string) (found []Ranked, unknown []string) {
	for _, id := range userIDs {
		if e, has := p.ByUser[id]; has {
			found = append(found, e)
		} else if p.isCut {
			unknown = append(unknown, id)
		}
	}
	return found, unknown
}

// A StoredKey is a key that JSON has as its cursor.
type StoredKey struct{ Key }

// MarshalText is [Key.Cursor].
func (k StoredKey) MarshalText() ([]byte, error) { return []byte(k.Cursor()), nil }

// UnmarshalText is [ParseCursor].
func (k *StoredKey) UnmarshalText(text []byte) (err error) {
	k.Key, err = ParseCursor(string(text))
	return err
}

package ranking

import (
	"cmp"
	"fmt"
	"slices"
)

// Limits on the setting tiebreaks.
const (
	MaxTiebreaks         = 8
	maxTiebreakNameBytes = 64

	aTiebreakName = "1 to 64 bytes of UTF-8 without control characters"
)

// OwnScores is the name of the tie-break whose values are the cells' own scores.
const OwnScores = "score"

// A Tiebreak is one of the values that order the entries whose scores and penalties are equal.
type Tiebreak struct {
	Name string `json:"name"`
	// Order and Decimals are left out for [OwnScores], which has those of the contest.
	Order    Order      `json:"order,omitzero"`
	Decimals int        `json:"decimals,omitzero"`
	By       TiebreakBy `json:"by"`
}

// A TiebreakBy says how the values of two users' cells are compared.
type TiebreakBy string

// The ways to compare. Under the last two, which compare lists, a missing value is worse than any.
const (
	BySum       TiebreakBy = "sum"        // of the cells that count
	ByCountback TiebreakBy = "countback"  // those cells' values, from the best to the worst
	ByLastFirst TiebreakBy = "last_first" // all cells' values, from the last task backwards
)

func isTiebreakName(name string) bool {
	return name != "" && len(name) <= maxTiebreakNameBytes && isPlainText(name)
}

// fillTiebreaks gives the tie-breaks their defaults, so that two spellings of one rule are equal.
func (s *Settings) fillTiebreaks() {
	for i := range s.Tiebreaks {
		t := &s.Tiebreaks[i]
		t.By = cmp.Or(t.By, BySum)
		if s.isPlace(t.Name) { // Nobody means the last place to beat the first.
			t.Order = cmp.Or(t.Order, Ascending)
		}
		if t.Name != OwnScores {
			t.Order = cmp.Or(t.Order, Descending)
			continue
		}
		if t.Order == s.Order {
			t.Order = ""
		}
		if t.Decimals == s.Decimals {
			t.Decimals = 0
		}
	}
}

func (s *Settings) checkTiebreaks() error {
	for i, t := range s.Tiebreaks {
		field := func(name string) string { return fmt.Sprintf("tiebreaks[%d].%s", i, name) }
		isOwn := t.Name == OwnScores
		repeats := func(earlier Tiebreak) bool { return earlier.Name == t.Name && (!isOwn || earlier.By == t.By) }
		switch {
		case !isTiebreakName(t.Name):
			return InvalidField(field("name"), "must be %s", aTiebreakName)
		case !slices.Contains([]TiebreakBy{BySum, ByCountback, ByLastFirst}, t.By):
			return InvalidField(field("by"), `must be "sum", "countback" or "last_first"`)
		case slices.ContainsFunc(s.Tiebreaks[:i], repeats):
			return InvalidField(field("name"), "is that of an earlier tie-break; only score may come again, with another by")
		case isOwn && (t.Order != "" || t.Decimals != 0):
			return InvalidField(field("name"), "is score, which has the contest's own order and decimals; leave them out")
		case !isOwn && t.Order != Descending && t.Order != Ascending:
			return InvalidField(field("order"), "must be %s", ruleOf("order").takes)
		case !isWithin(&t.Decimals, 0, MaxDecimals):
			return InvalidField(field("decimals"), "must be %s", ruleOf("decimals").takes)
		}
	}
	return nil
}

// Tiebreak returns the first tie-break of a name, or nil if there is none.
func (s *Settings) Tiebreak(name string) *Tiebreak {
	for i := range s.Tiebreaks {
		if s.Tiebreaks[i].Name == name {
			return &s.Tiebreaks[i]
		}
	}
	return nil
}

func (s *Settings) hasTiebreakBy(by TiebreakBy) bool {
	return slices.ContainsFunc(s.Tiebreaks, func(t Tiebreak) bool { return t.By == by })
}

// checkValues refuses the values of a new score that the contest's tie-breaks do not take.
func (s *Settings) checkValues(values Values) error {
	for name, n := range values.All() {
		switch t := s.Tiebreak(name); {
		case name == OwnScores:
			return InvalidField("tiebreaks.score", "stands for the score itself; leave it out")
		case t == nil:
			return InvalidField("tiebreaks", "has a value for %q, and the contest's setting tiebreaks lists %s",
				name, s.listValueNames())
		case !n.hasAtMost(t.Decimals):
			return InvalidField("tiebreaks."+name, "%s has more decimal places than the tie-break keeps (%d); "+
				"round it first, or give the tie-break more decimals", n, t.Decimals)
		case !n.fits(t.Decimals):
			return outOfRange("tiebreaks." + name)
		}
	}
	return nil
}

// ValueNames lists the tie-breaks for which a score may give a value.
func (s *Settings) ValueNames() (names []string) {
	for _, t := range s.Tiebreaks {
		if t.Name != OwnScores {
			names = append(names, t.Name)
		}
	}
	return names
}

func (s *Settings) listValueNames() string {
	if names := s.ValueNames(); len(names) > 0 {
		return fmt.Sprintf("only %q", names)
	}
	return "none"
}

// addValues returns the sums of two sets of values, in the order of the tie-breaks. It leaves out
// those that the contest no longer lists, which stay in the log.
func (s *Settings) addValues(a, b Values) Values {
	if a == "" && b == "" {
		return ""
	}
	sums := make([]byte, 0, 128)
	for i := range s.Tiebreaks {
		name := s.Tiebreaks[i].Name
		x, inA := a.Get(name)
		y, inB := b.Get(name)
		if inA || inB {
			sums = packValue(sums, name, x.plus(y))
		}
	}
	return Values(sums)
}

// orientedValue turns a value into one where higher is better, and back.
func (s *Settings) orientedValue(t *Tiebreak, n Number) Number {
	if cmp.Or(t.Order, s.Order) == Ascending {
		return n.negated()
	}
	return n
}

// valueIn returns a cell's value for a tie-break, oriented, or zero and false if it has none.
func (s *Settings) valueIn(cell *Cell, t *Tiebreak) (Number, bool) {
	if t.Name == OwnScores {
		return Decimal{Units: cell.Score, Places: s.Decimals}.Number(), cell.Attempts > 0
	}
	n, has := cell.Values.Get(t.Name)
	return s.orientedValue(t, n), has
}

// compareCells is negative if a has the better result: by its score, its penalty and then its values.
func (s *Settings) compareCells(a, b *Cell) int {
	order := cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Penalty, b.Penalty))
	for i := 0; order == 0 && i < len(s.Tiebreaks); i++ {
		t := &s.Tiebreaks[i]
		x, inA := s.valueIn(a, t)
		y, inB := s.valueIn(b, t)
		if order = y.compare(x); t.By != BySum && inA != inB {
			order = cmp.Compare(oneIf(inB), oneIf(inA))
		}
	}
	return order
}

package ranking

import (
	"slices"

	"github.com/shopspring/decimal"
)

// This file turns a user's entries on the sources of a series into their cells, and those into events.

// PlaceValue is the name of the tie-break whose values, in a series with points, are the ranks on its sources.
const PlaceValue = "place"

// A Sum is what the sources of a series give one user, before any rounding.
type Sum struct {
	parts      []part // in the order in which they were added
	achievedAt Instant
}

// A part is a cell with its exact points.
type part struct {
	task   string
	points decimal.Decimal
	values Values
}

// AddToSum counts a user's entry on a source, whose settings are from. The rank is read only if the
// series has points, and must then be within their list. Sources that name the same board share a cell.
func (s *Settings) AddToSum(sum *Sum, source SeriesSource, from *Settings, e Ranked) {
	if e.IsUnranked() {
		return
	}
	points := from.Points(e.Score)
	if s.HasPlacePoints() {
		points = s.PlacePoints[e.Rank-1]
	}
	if len(sum.parts) == 0 || e.AchievedAt > sum.achievedAt {
		sum.achievedAt = e.AchievedAt
	}
	next := part{task: source.CellID(), points: points.exact().Mul(source.Weight.exact())}
	if i := slices.IndexFunc(sum.parts, func(p part) bool { return p.task == next.task }); i >= 0 {
		sum.parts[i].points = sum.parts[i].points.Add(next.points)
		return
	}
	next.values = s.carriedValues(from, e)
	sum.parts = append(sum.parts, next)
}

// carriedValues returns the values of a source's cell: the rank, and the entry's sums that the series lists too.
func (s *Settings) carriedValues(from *Settings, e Ranked) Values {
	var b []byte
	for _, t := range s.Tiebreaks {
		n, has := Number{whole: e.Rank}, s.isPlace(t.Name)
		if !has && t.Name != OwnScores {
			n, has = from.SumsOf(e.Key).Get(t.Name)
		}
		if has {
			b = packValue(b, t.Name, n)
		}
	}
	return Values(b)
}

func (s *Settings) isPlace(name string) bool { return name == PlaceValue && s.HasPlacePoints() }

// CheckCarried refuses a tie-break of a series to which none of its sources gives values.
func (s *Settings) CheckCarried(sources []*Partition) error {
	for _, name := range s.ValueNames() {
		sums := func(from *Partition) bool { return from.Tiebreak(name) != nil && from.Tiebreak(name).By == BySum }
		if !s.isPlace(name) && !slices.ContainsFunc(sources, sums) {
			return InvalidField("tiebreaks", "lists %q, which none of the sources has as a summed tie-break; "+
				"a series can compare those, score, and place if it has points", name)
		}
	}
	return nil
}

// comparesCellScores reports whether the score of a single cell can decide an entry's place.
func (s *Settings) comparesCellScores() bool {
	listsScores := func(t Tiebreak) bool { return t.Name == OwnScores && t.By != BySum }
	return s.BestTasks > 0 || slices.ContainsFunc(s.Tiebreaks, listsScores)
}

// cellsOf rounds a sum's parts to the series' decimals. Each takes over what the earlier ones have lost by
// rounding, so that their total is the exact sum, rounded once. Where the rules compare the scores of cells,
// each is rounded alone instead, so that equal results give equal cells.
func (s *Settings) cellsOf(sum Sum) ([]taskCell, error) {
	cells := make([]taskCell, len(sum.parts))
	roundsAlone := s.comparesCellScores()
	var exact, rounded decimal.Decimal // of the parts so far, in units of the last decimal place
	for i, part := range sum.parts {
		if roundsAlone {
			exact = rounded.Add(part.points.Shift(int32(s.Decimals)).Round(0))
		} else {
			exact = exact.Add(part.points.Shift(int32(s.Decimals)))
		}
		score := exact.Round(0).Sub(rounded)
		if score.Abs().GreaterThan(decimal.NewFromInt(MaxScore)) {
			return nil, s.sumTooLarge()
		}
		rounded = rounded.Add(score)
		cells[i] = taskCell{part.task, Cell{Score: s.oriented(score.IntPart()), Values: part.values, Attempts: 1}}
	}
	return cells, nil
}

func (s *Settings) sumTooLarge() error {
	return Invalid.Errorf("out_of_range", "a user's sum or a part of it has more than 15 digits, "+
		"counting the series' %d decimals; "+
		"lower the weights, correct the score, or create a series with fewer decimals", s.Decimals)
}

// checkResult refuses a key that a series cannot store or show. The errors name no user, because they are stored.
func (s *Settings) checkResult(k Key, cells []taskCell) error {
	hasLargeValue := func(cell taskCell) bool { return !s.valuesFit(cell.Values) }
	switch {
	case !inRange(k.Score):
		return s.sumTooLarge()
	case len(k.Tiebreaks) >= tooManyTiebreakBytes:
		return Invalid.Errorf("out_of_range", "the values that tiebreaks compares for a user take over %d bytes; "+
			"list fewer tie-breaks by countback or last_first, or fewer sources", tooManyTiebreakBytes-1)
	case !s.valuesFit(s.SumsOf(k)), slices.ContainsFunc(cells, hasLargeValue):
		return Invalid.Errorf("out_of_range", "a user's total of one of tiebreaks has more than 15 digits, "+
			"counting its decimals; correct the value, or give the tie-break fewer decimals")
	}
	return nil
}

// ShowsParts reports whether the record has each of a sum's cells on the overall board. It may have others too.
func (s *Settings) ShowsParts(r *Record, sum Sum) bool {
	cells, err := s.cellsOf(sum)
	differs := func(cell taskCell) bool { return r.Cells[Slot{Overall, cell.task}] != cell.Cell }
	return err == nil && !slices.ContainsFunc(cells, differs)
}

// DraftsForSum returns the drafts that give a user the cells of a sum, which are none if they have those
// already. The record must have all its rows. It is an error if the entry would not fit.
func (s *Settings) DraftsForSum(r *Record, sum Sum) ([]Draft, error) {
	cells, err := s.cellsOf(sum)
	if err != nil {
		return nil, err
	}
	result := s.resultOf(slices.Clone(cells))
	if err := s.checkResult(result, cells); err != nil {
		return nil, err
	}
	home := r.home()
	old := r.Tallies[home]
	isGone := func(stored taskCell) bool {
		return !slices.ContainsFunc(cells, func(cell taskCell) bool { return cell.task == stored.task })
	}
	var drafts []Draft
	changed := cells
	if slices.ContainsFunc(r.judgedCells(home, old.Plain), isGone) {
		// No event takes away a single cell, so the user is removed and the others are written again.
		drafts = []Draft{{Kind: KindRemove, UserID: r.UserID}}
	} else {
		isStored := func(cell taskCell) bool { return r.Cells[Slot{home, cell.task}] == cell.Cell }
		changed = slices.DeleteFunc(slices.Clone(cells), isStored)
	}
	if len(changed) == 0 && len(cells) > 0 && old.AchievedAt != sum.achievedAt {
		changed = cells[:1] // Any score moves the entry's time.
	}
	var tieSeq int64
	if r.HasEntry() && old.AchievedAt == sum.achievedAt && s.resultIn(&old) == result {
		tieSeq = old.Seq // The entry is as it was, and so keeps its place within a tie.
	}
	for _, cell := range changed {
		drafts = append(drafts, Draft{
			Kind: KindScore, UserID: r.UserID, Task: cell.task, Score: s.Points(cell.Score), Values: cell.Values,
			At: sum.achievedAt, AtGiven: true, tieSeq: tieSeq,
		})
	}
	return drafts, nil
}

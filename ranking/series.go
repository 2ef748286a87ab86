package ranking

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"
)

// A series is a contest whose log is written by a background job, not by clients.
// Each of its scores is a user's whole weighted sum, and replaces their last one.

const maxSources = 64

// A SeriesSource is a board that counts towards a series.
type SeriesSource struct {
	ContestID string   `json:"contest_id"`
	Period    string   `json:"period,omitzero"`
	Weight    *Decimal `json:"weight"`
	Task      string   `json:"task,omitzero"`
	Label     string   `json:"label,omitzero"`
}

// CellID returns the task under which the series has the source's cells.
func (source SeriesSource) CellID() string {
	id := ContestOf(source.ContestID)
	for _, part := range [...]string{source.Period, source.Task} {
		if part != "" {
			id += "/" + part
		}
	}
	return id
}

// positionOfSource returns -1 if no source has such cells.
func (s *Settings) positionOfSource(cellID string) int {
	return slices.IndexFunc(s.Sources, func(source SeriesSource) bool { return source.CellID() == cellID })
}

// IsSeries reports whether the contest is a weighted sum of others.
func (s *Settings) IsSeries() bool { return len(s.Sources) > 0 }

func (s *Settings) checkSeries() error {
	for _, source := range s.Sources {
		if len(s.Sources) > maxSources || source.Weight == nil ||
			CheckContestID(source.ContestID) != nil || source.Task != "" && CheckID("task", source.Task) != nil {
			return badSetting("sources")
		}
	}
	timed := len(s.Periods) > 0 || s.FreezeAt != nil || s.StartsAt != nil || s.EndsAt != nil || s.Tasks != nil
	if s.IsSeries() && (timed || s.Operator != Add) {
		return InvalidField("sources", "makes a series, "+
			"which has no operator, periods, tasks, freeze_at, starts_at or ends_at; set those on its sources")
	}
	return nil
}

// SourceBoard returns the board that a series adds up from one of its sources. from is the
// source's partition, or nil if it does not exist. The board is the one that the public
// sees, or would see if the source were not private and the period not dropped.
func (p *Partition) SourceBoard(source SeriesSource, from *Partition, now Instant) (Board, error) {
	id := ContestOf(source.ContestID)
	switch {
	case from == nil:
		return Board{}, InvalidField("sources", "names %s, which does not exist; create it first", id)
	case from.IsSeries() || from.ID == p.ID:
		return Board{}, InvalidField("sources", "names %s, and a series cannot be a source", id)
	case from.Private && !p.Private:
		return Board{}, InvalidField("sources", "names the private contest %s; make the series private too", id)
	case from.MustHold(source.Period):
		if err := from.CheckRoomToHold(source.Period); err != nil {
			return Board{}, err
		}
	}
	board, err := from.holding(source.Period).Board(Filter{Period: source.Period, Task: source.Task}, true, now)
	switch KindOf(err) {
	case NotFound: // The first season has yet to begin.
		return Board{Period: noSeason}, nil
	case Gone:
		return board, Gone.Errorf("period_dropped",
			"sources names the period %s of %s, which its keep_periods has dropped", source.Period, id)
	default:
		return board, err
	}
}

// CheckSourceChange refuses to give a source of the series settings under which it could not be
// summed as before. Making a source private is never refused, since that must not wait for the owner of a series.
func (p *Partition) CheckSourceChange(source SeriesSource, from *Partition, next Settings, now Instant) error {
	if from.Order == p.Order && next.Order != p.Order {
		return p.InUse("ranks this contest's scores in the order " + string(p.Order))
	}
	isLost := func(settings Settings) bool {
		changed := *from
		changed.Settings = settings
		changed.Private = false
		_, err := p.SourceBoard(source, &changed, now)
		return KindOf(err) == Invalid || KindOf(err) == Gone && !isFixedPeriod(source.Period) // A fixed one is held.
	}
	if isLost(next) && !isLost(from.Settings) {
		return p.InUse("adds up a board that this change of periods, keep_periods or task_boards would take away")
	}
	return nil
}

const sourceInUse = "source_in_use"

// InUse refuses a change to a source of the series. The reason continues a sentence about the series.
// The id of a private one is only in the Subject, since the caller may have no right to it.
func (p *Partition) InUse(reason string) *Error {
	const format = "%s %s; delete that series or change its sources first"
	if !p.Private {
		return Conflict.Errorf(sourceInUse, format, "the series "+p.ID, reason)
	}
	e := Conflict.Errorf(sourceInUse, format, "a private series", reason)
	e.Subject = p.ID
	return e
}

// PrivateSeries returns the id that an error from [Partition.InUse] has withheld, or "".
func (e *Error) PrivateSeries() string {
	if e.Code != sourceInUse {
		return ""
	}
	return e.Subject
}

// SeriesHalted refuses to read or seal a series that cannot be summed until the cause is mended.
func SeriesHalted(cause string) *Error {
	return Conflict.Errorf("series_halted", "the series has halted: %s", cause)
}

// checkSummed refuses to show a series that may hold old sums.
func (p *Partition) checkSummed() error {
	switch {
	case p.Upkeep.Halted != "":
		return SeriesHalted(p.Upkeep.Halted)
	case p.Upkeep.Summing:
		return errBuilding
	}
	return nil
}

// OrderOver returns the order of a series whose settings give none: the one that all its sources share. If
// kept is set, the series already has an order and keeps it. Only a new source can then contradict that.
func (s *Settings) OrderOver(sources []*Partition, kept bool) (Order, error) {
	var order Order
	decidedBy := "the series"
	if kept {
		order = s.Order
	}
	for _, from := range sources {
		isOldSource := slices.ContainsFunc(s.Sources, func(old SeriesSource) bool { return old.ContestID == from.ID })
		switch {
		case kept && isOldSource, from.Order == order:
		case order == "":
			order = from.Order
			decidedBy = from.ID
		default:
			return "", InvalidField("order", "must be given, because %s is %s and %s is %s",
				decidedBy, order, from.ID, from.Order)
		}
	}
	return cmp.Or(order, s.Order), nil
}

// A Sum is one user's weighted total, so far.
type Sum struct {
	points     decimal.Decimal
	achievedAt Instant
	counted    bool
}

// Add counts the user's entry on a source.
func (s *Sum) Add(source SeriesSource, from *Partition, e Entry) {
	s.points = s.points.Add(from.Points(e.Score).exact().Mul(source.Weight.exact()))
	if !s.counted || e.AchievedAt > s.achievedAt {
		s.achievedAt = e.AchievedAt
		s.counted = true
	}
}

// scaled rounds the sum to a series' decimals, and returns it in units of the last decimal place.
func (s *Sum) scaled(decimals int) decimal.Decimal { return s.points.Shift(int32(decimals)).Round(0) }

// CheckSum refuses a sum that is too large for a score. The error names no user, because it is stored.
func (p *Partition) CheckSum(sum Sum) error {
	if sum.scaled(p.Decimals).Abs().GreaterThan(decimal.NewFromInt(MaxScore)) {
		return Invalid.Errorf("out_of_range", "a user's sum has more than 15 digits, "+
			"counting the series' %d decimals; "+
			"lower the weights, correct the score, or create a series with fewer decimals", p.Decimals)
	}
	return nil
}

// DraftForSum returns the draft that sets a user's entry in a series to a sum, or
// false if the entry has that sum already. The sum must have passed [Partition.CheckSum].
func (p *Partition) DraftForSum(r *Record, sum Sum) (Draft, bool) {
	entry, has := r.Entry(r.home())
	if !sum.counted {
		return Draft{Kind: KindRemove, UserID: r.UserID}, has
	}
	score := Decimal{Units: sum.scaled(p.Decimals).IntPart(), Places: p.Decimals}
	draft := Draft{Kind: KindScore, UserID: r.UserID, Score: score, At: sum.achievedAt, AtGiven: true}
	return draft, !has || entry.Score != p.oriented(score.Units) || entry.AchievedAt != sum.achievedAt
}

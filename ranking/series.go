package ranking

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// A series is a contest whose log is written by a background job, not by clients.
// Each of its scores is what one source gives a user, and replaces their cell of that source.
// A score with no task is a user's whole sum, which only older logs have.

const maxSources = 64

// A SeriesSource is a board that counts towards a series.
type SeriesSource struct {
	ContestID string   `json:"contest_id"`
	Period    string   `json:"period,omitzero"`
	Weight    *Decimal `json:"weight"`
	Task      string   `json:"task,omitzero"`
	Label     string   `json:"label,omitzero"`
}

// CellID returns the task under which the series has the source's cells: contest[/period][/task].
// One that is too long for an id is cut, and ends with a hash of the whole.
func (source SeriesSource) CellID() string {
	id := ContestOf(source.ContestID)
	for _, part := range [...]string{source.Period, source.Task} {
		if part != "" {
			id += "/" + part
		}
	}
	if len(id) <= MaxIDBytes {
		return id
	}
	hash := sha256.Sum256([]byte(id))
	suffix := "~" + hex.EncodeToString(hash[:8])
	return strings.ToValidUTF8(id[:MaxIDBytes-len(suffix)], "") + suffix
}

// Sources returns the sources that a patch gives, which have yet to be checked.
func (patch Patch) Sources() (sources []SeriesSource, err error) {
	if patch["sources"] != nil && json.Unmarshal(patch["sources"], &sources) != nil {
		return nil, badSetting("sources")
	}
	return sources, nil
}

// fillWeights lets a series with points leave out a weight of 1.
func (s *Settings) fillWeights() {
	for i := range s.Sources {
		if s.Sources[i].Weight == nil && s.HasPlacePoints() {
			s.Sources[i].Weight = &Decimal{Units: 1}
		}
	}
}

// ChangeCells reports whether a change of these settings in a series has every user summed again.
func (names SettingNames) ChangeCells() bool {
	return slices.ContainsFunc(names, func(name string) bool { return ruleOf(name).changesCells })
}

// togglesPoints reports whether a series turns from scores to points or back, which may take another order.
func (c settingsChange) togglesPoints() bool {
	return c.IsSeries() && c.HasPlacePoints() != c.next.HasPlacePoints()
}

// positionOfSource returns -1 if no source has such cells.
func (s *Settings) positionOfSource(cellID string) int {
	return slices.IndexFunc(s.Sources, func(source SeriesSource) bool { return source.CellID() == cellID })
}

// IsSeries reports whether the contest is a weighted sum of others.
func (s *Settings) IsSeries() bool { return len(s.Sources) > 0 }

func (s *Settings) checkSeries() error {
	for _, source := range s.Sources {
		if source.Weight == nil {
			return InvalidField("sources", `must each have a "weight", such as 1, unless the series has points`)
		}
		if len(s.Sources) > maxSources ||
			CheckContestID(source.ContestID) != nil || source.Task != "" && CheckID("task", source.Task) != nil {
			return badSetting("sources")
		}
		if err := checkName("each label in sources", source.Label); err != nil {
			return err
		}
	}
	timed := len(s.Periods) > 0 || s.FreezeAt != nil || s.StartsAt != nil || s.EndsAt != nil || s.Tasks != nil
	if s.IsSeries() && (timed || s.Operator != Add) {
		return InvalidField("sources", "makes a series, "+
			"which has no operator, periods, tasks, freeze_at, starts_at or ends_at; set those on its sources")
	}
	return s.checkPlacePoints()
}

// CheckCellIDs refuses two different boards whose cells would have one id. It is not part of [Settings.Check],
// since a stored series may have such sources. They then share a cell.
func (s *Settings) CheckCellIDs() error {
	for _, source := range s.Sources {
		if first := s.Sources[s.positionOfSource(source.CellID())]; first.Period != source.Period {
			return InvalidField("sources", `has a period and a task that both give the cell %q; `+
				`give the task's source the period "all"`, source.CellID())
		}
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
	if !p.HasPlacePoints() && from.Order == p.Order && next.Order != p.Order {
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

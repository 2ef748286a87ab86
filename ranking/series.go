package ranking

import "github.com/shopspring/decimal"

// A series is a contest whose log is written by a background job, not by clients.
// Each of its scores is a user's whole weighted sum, and replaces their last one.

const maxSources = 64

// A SeriesSource is a board that counts towards a series.
type SeriesSource struct {
	ContestID string   `json:"contest_id"`
	Period    string   `json:"period,omitzero"`
	Weight    *Decimal `json:"weight"`
	Task      string   `json:"task,omitzero"`
}

// IsSeries reports whether the contest is a weighted sum of others.
func (s *Settings) IsSeries() bool { return len(s.Sources) > 0 }

func (s *Settings) checkSeries() error {
	for _, source := range s.Sources {
		if len(s.Sources) > maxSources || source.Weight == nil || CheckContestID(source.ContestID) != nil || source.Task != "" && CheckID("task", source.Task) != nil {
			return badSetting("sources")
		}
	}
	timed := len(s.Periods) > 0 || s.FreezeAt != nil || s.StartsAt != nil || s.EndsAt != nil || s.Tasks != nil
	if s.IsSeries() && (timed || s.Operator != Add) {
		return InvalidField("sources", "makes a series, which has no operator, periods, tasks, freeze_at, starts_at or ends_at; set those on its sources")
	}
	return nil
}

// SourceBoard returns the board that a series takes from the contest of one of
// its sources: what the public sees. A private series may use private contests.
func (c *Contest) SourceBoard(source SeriesSource, from *Contest, now Instant) (Board, error) {
	switch {
	case from.IsSeries() || from.ID == c.ID:
		return Board{}, InvalidField("sources", "names %s, and a series cannot be a source", from.ID)
	case from.Private && !c.Private:
		return Board{}, InvalidField("sources", "names the private contest %s; make the series private too", from.ID)
	}
	return from.Board(Filter{Period: source.Period, Task: source.Task}, true, now)
}

// A Sum is one user's weighted total, so far.
type Sum struct {
	points     decimal.Decimal
	achievedAt Instant
	counted    bool
}

// Add counts the user's entry on a source.
func (s *Sum) Add(source SeriesSource, from *Contest, e Entry) {
	s.points = s.points.Add(from.Points(e.Score).exact().Mul(source.Weight.exact()))
	if !s.counted || e.AchievedAt > s.achievedAt {
		s.achievedAt, s.counted = e.AchievedAt, true
	}
}

// DraftForSum returns the draft that sets a user's entry in a series to a sum, or
// false if the entry has that sum already. A sum of more than 15 digits is clamped,
// because there is no client to return an error to.
func (c *Contest) DraftForSum(r *Record, sum Sum) (Draft, bool) {
	entry, has := r.Entry(r.home())
	if !sum.counted {
		return Draft{Kind: KindRemove, UserID: r.UserID}, has
	}
	limit := decimal.NewFromInt(MaxScore)
	units := decimal.Max(limit.Neg(), decimal.Min(limit, sum.points.Shift(int32(c.Decimals)).Round(0))).IntPart()
	draft := Draft{Kind: KindScore, UserID: r.UserID, Score: Decimal{Units: units, Places: c.Decimals}, At: sum.achievedAt, AtGiven: true}
	return draft, !has || entry.Score != c.oriented(units) || entry.AchievedAt != sum.achievedAt
}

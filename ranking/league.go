package ranking

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// A league is one more filter, whose value is the user's seat in a period. A user's rows on their
// league's board are always copies of those on the period's own board.

const (
	// MaxLeagueSize lets a league be read whole.
	MaxLeagueSize = 1000
	// maxTierBytes keeps a league's id within [MaxIDBytes].
	maxTierBytes = 100
	// leagueSeparator needs no escaping in a URL, and is rare in names.
	leagueSeparator = "~"
)

// A League names one league within its period, by its tier and its number, as in "gold~000017". The leagues of
// a tier sort in the order in which they were opened. In a contest with partitions the name ends with the
// partition that seated it, as in "gold~000017-3of16".
type League string

// noLeague has no members. It stands for the league of a user who has no seat.
const noLeague League = leagueSeparator

// Exists reports whether l is one in which users can have seats.
func (l League) Exists() bool { return l != "" && l != noLeague }

// LeaguesOf returns the text with which the names of just one tier's leagues begin.
func LeaguesOf(tier string) string { return tier + leagueSeparator }

func (p *Partition) league(tier string, number int) League {
	name := fmt.Sprintf("%s%06d", LeaguesOf(tier), number)
	if p.Partitions.Several() {
		name += fmt.Sprintf("-%dof%d", p.Number(), p.Partitions)
	}
	return League(name)
}

// Tier returns the league's tier, which is empty for the users whose scores named none.
func (l League) Tier() string {
	tier, _, _ := strings.Cut(string(l), leagueSeparator)
	return tier
}

func (l League) number() int {
	_, rest, _ := strings.Cut(string(l), leagueSeparator)
	digits, _, _ := strings.Cut(rest, "-")
	number, _ := strconv.Atoi(digits)
	return number
}

// PartitionAmong returns the one of n partitions that has all of the league. It reports false
// for a league from before its contest was copied, whose members the copy has spread over several.
func (l League) PartitionAmong(n Partitions) (partition int, ok bool) {
	_, rest, _ := strings.Cut(string(l), leagueSeparator)
	_, home, _ := strings.Cut(rest, "-")
	number, count, _ := strings.Cut(home, "of")
	partition, err := strconv.Atoi(number)
	return partition, err == nil && count == strconv.Itoa(n.Count()) && 0 <= partition && partition < n.Count()
}

// LeagueID returns the id by which clients know a league's board, such as "2026-W34~gold~000017".
func (b Board) LeagueID() string { return b.Period + leagueSeparator + string(b.League) }

// ParseLeagueID is the inverse of [Board.LeagueID].
func ParseLeagueID(id string) (Board, error) {
	period, name, _ := strings.Cut(id, leagueSeparator)
	if league := League(name); isFixedPeriod(period) && league.number() > 0 {
		return Board{Period: period, League: league}, nil
	}
	return Board{}, InvalidField("league", "must be the id of a league, such as 2026-W34~gold~000017")
}

// CheckTier refuses a tier that could not be part of a league's id.
func CheckTier(tier string) error {
	if len(tier) > maxTierBytes || strings.Contains(tier, leagueSeparator) || !isPlainText(tier) {
		return InvalidField("tier", "must be at most %d bytes of UTF-8, without %s or control characters",
			maxTierBytes, leagueSeparator)
	}
	return nil
}

// HasLeagues reports whether users are seated in leagues. The contest then has just one kind of period.
func (s *Settings) HasLeagues() bool { return s.LeagueSize > 0 }

func (p *Partition) checkLeagues(field string) error {
	if !p.HasLeagues() {
		return InvalidField(field, "needs leagues, and contest %s has none; give it the setting league_size",
			ContestOf(p.ID))
	}
	return nil
}

func (s *Settings) leaguePeriodAt(at Instant) string { return s.periodAt(s.Periods[0], at).String() }

// leagueBoard is [Partition.Board] for a filter that is about leagues. Without a period, it means
// that of the league's id, or else the current one.
func (p *Partition) leagueBoard(f Filter, now Instant) (b Board, err error) {
	switch {
	case !p.HasLeagues():
		return b, p.checkLeagues("this request")
	case f.Division != "" || f.Task != "":
		return b, InvalidField("a league", "cannot be combined with division or task; use one of them")
	case f.Period == allTime:
		return b, InvalidField("period", "cannot be all for a league, which lasts for one period")
	case f.League != "":
		if b, err = ParseLeagueID(f.League); err != nil {
			return b, err
		}
	}
	period, err := p.period(cmp.Or(f.Period, b.Period, p.leaguePeriodAt(now)), now)
	if err == nil && f.League != "" && period != b.Period {
		err = InvalidField("league", "is of %s, and period is %s; leave period out", b.Period, period)
	}
	b.Period = period
	return b, err
}

// NoSeat reports that a user is in no league that the reader can see.
func NoSeat(userID string) error {
	return NotFound.Errorf("league_not_found",
		"user %q is in no league in this period; their first score in it seats them", userID)
}

// League returns the league of a seat.
func (e *Event) League() League { return League(e.Name) }

// SetSeat puts a seat in the record. It makes a new map, since copies of a record share the old one.
func (r *Record) SetSeat(period string, league League) {
	seats := make(map[string]League, len(r.Seats)+1)
	maps.Copy(seats, r.Seats)
	seats[period] = league
	r.Seats = seats
}

// takeSeat applies a seat. The record must have the user's rows on the period's own boards.
func (r *Record) takeSeat(p *Partition, e *Event) {
	r.SetSeat(e.Period, e.League())
	r.joinLeagues(func(period string) League {
		if period != e.Period || p.inSealedPeriod(Board{Period: period}) {
			return ""
		}
		return e.League()
	})
}

// joinLeagues copies the user's rows from each period's own boards to those of their league, if they have one.
func (r *Record) joinLeagues(leagueIn func(period string) League) {
	joined := func(b Board) (Board, bool) {
		isOwn := b.Period != "" && b == Board{View: b.View, Period: b.Period}
		b.League = leagueIn(b.Period)
		return b, isOwn && b.League != ""
	}
	// A loop may meet the rows that it adds, and passes them over.
	for from, tally := range r.Tallies {
		if b, ok := joined(from); ok {
			r.SetTally(b, tally)
		}
	}
	for from, cell := range r.Cells {
		if b, ok := joined(from.Board); ok {
			r.SetCell(Slot{b, from.Task}, cell)
		}
	}
}

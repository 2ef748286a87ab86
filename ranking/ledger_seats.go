package ranking

import (
	"iter"
	"maps"
	"slices"
)

// Seats are handed out under the partition's lock, like seqs, and always in the newest league of a tier.
// So no league is overfull, and no count needs to be stored: the seats themselves say which league is open.

// A TierID names one tier in one period.
type TierID struct{ Period, Tier string }

// An OpenLeague is the newest league of a tier, and how many it has seated. It is zero if there is none.
type OpenLeague struct {
	League League
	Seats  int
}

// seatsIn reports whether a score seats its user in a period. A period that is dropped has lost its seats.
func (p *Partition) seatsIn(period string) bool {
	return period != noSeason && !isBefore(period, p.Upkeep.Oldest[kindOfPeriod(period)])
}

// readSeats reads the seats of the users whose records are not whole, and the open league of each tier
// in which a draft may seat its user.
func (l *Ledger) readSeats(archive Archive, drafts iter.Seq[*Draft], hasAllRows func(userID string) bool) error {
	p := l.partition
	if !p.HasLeagues() {
		return nil
	}
	users := map[string][]string{}
	periods := map[string]bool{} // in which a replacement could be dated
	for _, e := range l.byID {
		periods[p.leaguePeriodAt(e.At)] = true
	}
	for d := range drafts {
		period := p.leaguePeriodAt(l.timeOf(d))
		periods[period] = true
		if d.Kind == KindScore && !hasAllRows(d.UserID) {
			users[period] = append(users[period], d.UserID)
		}
	}
	if err := archive.Seats(l.stored, users); err != nil {
		return err
	}
	tiers := map[TierID]bool{}
	for d := range drafts {
		if d.Kind != KindScore {
			continue
		}
		// A refused request may leave a later one to take its event id, so the draft's own time counts too.
		candidates := []string{p.leaguePeriodAt(d.timeOr(l.now))}
		if d.TargetID != "" {
			candidates = slices.Collect(maps.Keys(periods))
		}
		for _, period := range candidates {
			if l.stored[d.UserID].Seats[period] == "" {
				tiers[TierID{period, d.Tier}] = true
			}
		}
	}
	var err error
	l.openLeagues, err = archive.OpenLeagues(slices.Collect(maps.Keys(tiers)))
	return err
}

// slotsToSeat returns what must be read of a user whom a score will seat: all that their league's rows are copied from.
func (p *Partition) slotsToSeat(r *Record, at Instant) (slots []Slot) {
	if !p.HasLeagues() || r.Seats[p.leaguePeriodAt(at)] != "" {
		return nil
	}
	for _, view := range []View{Live, Frozen} {
		if b := (Board{View: view, Period: p.leaguePeriodAt(at)}); p.Keeps(b) {
			slots = append(slots, Slot{Board: b}, Slot{b, EveryTask})
		}
	}
	return slots
}

// seat appends a seat after a score, unless its user has one in that period.
func (req *stagedRequest) seat(d *Draft, at Instant) error {
	p := req.partition
	if !p.HasLeagues() {
		if d.Tier != "" && !d.MayHaveOtherFields {
			return p.checkLeagues("tier")
		}
		return nil
	}
	id := TierID{p.leaguePeriodAt(at), d.Tier}
	if req.record(d.UserID).Seats[id.Period] != "" || !p.seatsIn(id.Period) {
		return nil
	}
	if err := CheckTier(d.Tier); err != nil {
		return err
	}
	open, isChanged := req.newOpenLeagues[id]
	if !isChanged {
		open = req.openLeagues[id]
	}
	// A league that was seated before the contest was copied has members in other partitions too.
	if number := open.League.number(); open.Seats >= p.LeagueSize || number == 0 || open.League != p.league(d.Tier, number) {
		open = OpenLeague{League: p.league(d.Tier, number+1)}
	}
	open.Seats++
	if req.newOpenLeagues == nil {
		req.newOpenLeagues = map[TierID]OpenLeague{}
	}
	req.newOpenLeagues[id] = open
	req.append(Event{Kind: KindSeat, UserID: d.UserID, At: req.now, Period: id.Period, Name: string(open.League)})
	return nil
}

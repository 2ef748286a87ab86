package repository

import (
	"database/sql"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func (s *Snapshot) readSeats(rs records, rows condition) error {
	if !s.Partition.HasLeagues() {
		return nil
	}
	var userID, period, league string
	return eachRow(s.selecting("user_id, period, league", "seats", rows), func(rows *sql.Rows) error {
		err := rows.Scan(&userID, &period, &league)
		r := rs.of(userID)
		if r.Seats == nil {
			r.Seats = map[string]ranking.League{}
		}
		r.Seats[period] = ranking.League(league)
		return err
	})
}

// Seats implements [ranking.Archive]. A user's entry in a league names their seat, so
// the table of seats is read only for those who have no such entry.
func (s *Snapshot) Seats(rs map[string]*ranking.Record, users map[string][]string) error {
	var tallies []condition
	for period, userIDs := range users {
		for _, view := range []ranking.View{ranking.Live, ranking.Frozen} {
			if b := (ranking.Board{View: view, Period: period}); s.Partition.Keeps(b) {
				tallies = append(tallies, where("user_id IN ? AND ?", userIDs, beginsWith("board", b.LeaguesPrefix())))
			}
		}
	}
	for matches := range anyOf(s.db, tallies) {
		if err := s.readTallies(rs, "board_scores", matches); err != nil {
			return err
		}
	}
	var seats []condition
	for period, userIDs := range users {
		isSeated := func(id string) bool { return seatFromTallies(rs[id], period) }
		if unknown := slices.DeleteFunc(slices.Clone(userIDs), isSeated); len(unknown) > 0 {
			seats = append(seats, where("user_id IN ? AND period = ?", unknown, period))
		}
	}
	for matches := range anyOf(s.db, seats) {
		if err := s.readSeats(rs, matches); err != nil {
			return err
		}
	}
	return nil
}

func seatFromTallies(r *ranking.Record, period string) (found bool) {
	for b := range r.Tallies {
		if b.Period == period && b.League != "" {
			r.SetSeat(period, b.League)
			return true
		}
	}
	return false
}

// OpenLeagues implements [ranking.Archive]. It reads the last seats of each tier, and no more than a league has.
func (s *Snapshot) OpenLeagues(tiers []ranking.TierID) (map[ranking.TierID]ranking.OpenLeague, error) {
	queries := make([]condition, len(tiers))
	for i, id := range tiers {
		queries[i] = s.db.operand(where("SELECT period, league FROM "+s.db.using("seats", "seats_by_league")+
			" WHERE contest_id = ? AND period = ? AND ? ORDER BY league DESC LIMIT ?",
			s.Partition.ID, id.Period, beginsWith("league", ranking.LeaguesOf(id.Tier)), s.Partition.LeagueSize))
	}
	open := map[ranking.TierID]ranking.OpenLeague{}
	return open, s.eachRowOf(queries, func(rows *sql.Rows) error {
		var period string
		var league ranking.League
		err := rows.Scan(&period, (*string)(&league))
		id := ranking.TierID{Period: period, Tier: league.Tier()}
		if newest := open[id]; league > newest.League { // A union promises no order.
			open[id] = ranking.OpenLeague{League: league, Seats: 1}
		} else if league == newest.League {
			open[id] = ranking.OpenLeague{League: league, Seats: newest.Seats + 1}
		}
		return err
	})
}

// SeatsOf returns the leagues in a board's period of those of the users who have a seat. With
// onlyEntries it leaves out those who are not on that league's board in the same view, such as the hidden.
func (s *Snapshot) SeatsOf(b ranking.Board, userIDs []string, onlyEntries bool) (map[string]ranking.League, error) {
	rs := newRecords(userIDs)
	var err error
	if onlyEntries {
		err = s.readTallies(rs, "board_scores", where("user_id IN ? AND ?", userIDs, beginsWith("board", b.LeaguesPrefix())))
	} else {
		err = s.readSeats(rs, where("user_id IN ? AND period = ?", userIDs, b.Period))
	}
	leagues := map[string]ranking.League{}
	for id, r := range rs {
		if seatFromTallies(r, b.Period) || r.Seats != nil {
			leagues[id] = r.Seats[b.Period]
		}
	}
	return leagues, err
}

func (d *delta) compareSeats(r ranking.RecordUpdate) {
	if maps.Equal(r.Old.Seats, r.New.Seats) {
		return
	}
	for period := range r.Old.Seats {
		if r.New.Seats[period] == "" {
			d.goneSeats[period] = append(d.goneSeats[period], r.Old.UserID)
		}
	}
	for period, league := range r.New.Seats {
		if league != r.Old.Seats[period] {
			d.seats.add(d.partitionID, r.Old.UserID, period, string(league))
		}
	}
}

// pruneSeats deletes up to limit seats of a period, and returns how many that was.
func (tx *Tx) pruneSeats(period string, limit int) (int, error) {
	var userIDs []string
	err := tx.from("seats", "seats_by_league").Where("period = ?", period).Limit(limit).Pluck("user_id", &userIDs).Error
	if err != nil || len(userIDs) == 0 {
		return 0, err
	}
	return len(userIDs), tx.deleteRows("seats", where("user_id IN ? AND period = ?", userIDs, period))
}

package model

import "fmt"

// A Seat is a user's place in a league for one day. The model's leagues are always daily.
type Seat struct {
	User, Period, Tier string
	Partition, Number  int
}

// SeatNewcomers gives a seat to each user whose score calls for one, in the order of the scores.
func (c *Contest) SeatNewcomers(partitionOf func(user string) int) {
	for _, s := range c.Scores {
		seat := Seat{User: s.User, Period: c.PeriodsOf(s.At)["daily"], Tier: s.Tier, Partition: partitionOf(s.User)}
		if !s.Seats || c.SeatOf(s.User, seat.Period) != nil {
			continue
		}
		members := map[int]int{}
		for _, other := range c.Seats {
			if other.Period == seat.Period && other.Tier == seat.Tier && other.Partition == seat.Partition {
				members[other.Number]++
				seat.Number = max(seat.Number, other.Number)
			}
		}
		if seat.Number == 0 || members[seat.Number] >= c.LeagueSize {
			seat.Number++
		}
		c.Seats = append(c.Seats, seat)
	}
}

// SeatOf returns a user's seat in a period, or nil.
func (c *Contest) SeatOf(user, period string) *Seat {
	for _, seat := range c.Seats {
		if seat.User == user && seat.Period == period {
			return &seat
		}
	}
	return nil
}

// Board returns that of the seat's league, in a contest of so many partitions.
func (s Seat) Board(partitions int) Board {
	id := fmt.Sprintf("%s~%s~%06d", s.Period, s.Tier, s.Number)
	if partitions > 1 {
		id += fmt.Sprint("-", s.Partition, "of", partitions)
	}
	s.User = ""
	return Board{Period: s.Period, League: id, league: s}
}

func (c *Contest) isInLeague(user string, b Board) bool {
	if b.League == "" {
		return true
	}
	b.league.User = user
	seat := c.SeatOf(user, b.Period)
	return seat != nil && *seat == b.league
}

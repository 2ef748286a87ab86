package chaos

import (
	"fmt"
	"maps"
)

// check wants no league overfull, nobody seated twice, and every player told the league that the log has.
func (l *Leagues) check() error {
	leagueOf, members := map[string]string{}, map[string]int{}
	for _, seat := range l.Logged {
		if first, isSeated := leagueOf[seat.User]; isSeated {
			return fmt.Errorf("%s has acknowledged seats in both %s and %s", seat.User, first, seat.League)
		}
		leagueOf[seat.User] = seat.League
		if members[seat.League]++; members[seat.League] > l.Size {
			return fmt.Errorf("league %s has more than %d acknowledged seats", seat.League, l.Size)
		}
	}
	for _, seat := range l.Told {
		if logged, isSeated := leagueOf[seat.User]; !isSeated || logged != seat.League {
			return fmt.Errorf("%s was acknowledged in league %q, and the log has %q", seat.User, seat.League, logged)
		}
	}
	return nil
}

func (t *Trimming) check() error {
	shown := map[string]int64{}
	for _, e := range t.Entries {
		shown[e.User] = e.Score
	}
	if !maps.Equal(shown, t.Sums) {
		return fmt.Errorf("the acknowledged scores add up to %v, and after trimming to %v", t.Sums, shown)
	}
	return nil
}

// wasKilledMidway reports whether some scores had been trimmed at the kill, and others not.
func (t *Trimming) wasKilledMidway() bool {
	return 0 < t.LeftAtKill && t.LeftAtKill < t.Scores
}

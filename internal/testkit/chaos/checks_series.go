package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// writesByUser returns each user's writes to a contest, in the order of its log.
func (c *Contest) writesByUser() map[string][]Write {
	byUser := map[string][]Write{}
	bySeq := func(a, b Write) int { return cmp.Compare(a.Seq, b.Seq) }
	for _, w := range slices.SortedFunc(slices.Values(c.Writes), bySeq) {
		byUser[w.User] = append(byUser[w.User], w)
	}
	return byUser
}

// check wants each user's final score to be the sum of a beginning of their writes to each source.
// That has every write that was acknowledged before the seal was sent, and none
// that was sent after it was answered.
func (s *Series) check(writes map[string]map[string][]Write) error {
	if !s.Final {
		return errors.New("its seal was acknowledged, and its board is not final")
	}
	shown, users := map[string]int64{}, map[string]bool{}
	for _, e := range s.Entries {
		shown[e.User], users[e.User] = e.Score, true
	}
	for _, source := range s.Sources {
		for user := range writes[source] {
			users[user] = true
		}
	}
	for _, user := range slices.Sorted(maps.Keys(users)) {
		sums, isDue, isSent := []int64{0}, false, false
		for _, source := range s.Sources {
			own := writes[source][user]
			fewest, most := s.window(own)
			sums = addPrefixes(sums, own[:most], fewest)
			isDue, isSent = isDue || fewest > 0, isSent || most > 0
		}
		score, isShown := shown[user]
		switch {
		case isDue && !isShown:
			return fmt.Errorf("its final board lacks %s, whose write was acknowledged before the seal", user)
		case isShown && !isSent:
			return fmt.Errorf("its final board has %s, who had sent no write when the seal was acknowledged", user)
		case isShown && !slices.Contains(sums, score):
			return fmt.Errorf("its final board gives %s %d, and the writes acknowledged before or during the seal allow %v",
				user, score, sums)
		}
	}
	return nil
}

// window returns how many of one user's writes to a source the series must have, and how many it may.
func (s *Series) window(writes []Write) (fewest, most int) {
	for _, w := range writes {
		if w.Sent > s.Answered {
			break
		}
		if most++; w.Answered < s.Sent {
			fewest = most
		}
	}
	return fewest, most
}

// addPrefixes adds to each sum, in turn, every beginning of the writes that has at least the fewest.
func addPrefixes(sums []int64, writes []Write, fewest int) (next []int64) {
	var points int64
	for length := 0; length <= len(writes); length++ {
		if length > 0 {
			points += writes[length-1].Points
		}
		for i := 0; i < len(sums) && length >= fewest; i++ {
			next = append(next, sums[i]+points)
		}
	}
	slices.Sort(next)
	return slices.Compact(next)
}

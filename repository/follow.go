package repository

import (
	"errors"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Whatever keeps a copy of a partition's data catches up in the same way: it asks the log which
// users have had events since the copy was made, and reads just those again.

// Follow moves a trail up to the snapshot, and on by up to so many events. It returns the users whom those
// events may have moved, whose rows the caller must take from this snapshot. The error is
// [ranking.ErrTrailLost] if the log does not explain every change since.
func (s *Snapshot) Follow(t ranking.Trail, events int64) (next ranking.Trail, userIDs []string, err error) {
	canCatchUp, err := s.CanCatchUp(t.Mark)
	if err != nil {
		return t, nil, err
	}
	p, lag := s.Partition, t.Lag(s.Partition)
	if !canCatchUp || p.Seq-lag < p.Upkeep.Trimming.LastSeq {
		return t, nil, ranking.ErrTrailLost
	}
	next = ranking.Trail{Mark: p.Mark, Behind: max(lag-events, 0)}
	if next.Behind < lag {
		userIDs, err = s.UsersOf(p.Seq-lag, p.Seq-next.Behind)
	}
	return next, userIDs, err
}

// UsersSince is [Snapshot.Follow] in one step. It reports false if the copy must be made again
// instead, as it must when it is more than maxEvents behind.
func (s *Snapshot) UsersSince(m ranking.Mark, maxEvents int64) (userIDs []string, ok bool, err error) {
	trail := ranking.Trail{Mark: m}
	if trail.Lag(s.Partition) > maxEvents {
		return nil, false, nil
	}
	_, userIDs, err = s.Follow(trail, maxEvents)
	if errors.Is(err, ranking.ErrTrailLost) {
		return nil, false, nil
	}
	return userIDs, err == nil, err
}

// CanCatchUp reports whether the events after a mark explain every change to the
// partition's entries since. They do not after an erasure, a sweep, a prune or a restore.
func (s *Snapshot) CanCatchUp(m ranking.Mark) (bool, error) {
	if now := s.Partition.Mark; m == now || m.Seq == s.Partition.BaseSeq() || m.Amended != now.Amended {
		return m.Amended == now.Amended, nil
	}
	nonce, err := s.NonceOf(m.Seq)
	return nonce == m.Tip, err
}

// NonceOf returns the nonce of an event's commit, or zero if there is no such event.
func (s *Snapshot) NonceOf(seq int64) (nonce int64, err error) {
	err = s.from("events", primary).Where("seq = ?", seq).Select("nonce").Scan(&nonce).Error
	return nonce, err
}

// UsersOf returns the distinct users whose entries the events with after < seq ≤ through may have
// changed: the users of those events, and the solvers of each task whose value last changed in that
// part of the log. A caller that reads the log to its end, part by part, therefore misses no change.
func (s *Snapshot) UsersOf(after, through int64) (userIDs []string, err error) {
	query := s.from("events", primary).Where("seq > ? AND seq <= ?", after, through)
	if err := query.Pluck("user_id", &userIDs).Error; err != nil {
		return nil, err
	}
	revalued, err := s.usersRevalued(after, through)
	userIDs = append(userIDs, revalued...)
	slices.Sort(userIDs)
	// Seals and erased events have no user.
	return slices.DeleteFunc(slices.Compact(userIDs), func(id string) bool { return id == "" }), err
}

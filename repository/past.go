package repository

import (
	"cmp"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file reads the logs that a [ranking.Past] is made of. They have up to half a million
// events, so no more than one user's are held at a time.

// EachLogOf calls visit with a record of each of the users who has events. The record has
// their Log, or else LongLog, and then visit may read it with [Snapshot.StreamLog]. It may make
// no other query, and must not keep the record.
func (s *Snapshot) EachLogOf(userIDs []string, visit func(*ranking.Record) error) error {
	if len(userIDs) == 0 {
		return nil
	}
	users := where("user_id IN ?", userIDs)
	if s.Partition.Events() > ranking.MaxPastEvents { // The index alone tells that there are too many.
		var beyond []string
		query := s.from("events", "events_by_user").Where(users).Offset(ranking.MaxPastEvents).Limit(1)
		if err := query.Pluck("user_id", &beyond).Error; err != nil {
			return err
		}
		if len(beyond) > 0 {
			return ranking.ErrLogTooLong
		}
	}
	return s.eachLog(users, visit)
}

// EachLog is [Snapshot.EachLogOf] for every user.
func (s *Snapshot) EachLog(visit func(*ranking.Record) error) error {
	return s.eachLog(where("user_id > ''"), visit)
}

func (s *Snapshot) eachLog(users condition, visit func(*ranking.Record) error) error {
	// LongLog makes readSeals read every seal. Which ones matter depends on logs that are not read yet.
	r := &ranking.Record{LongLog: true}
	if err := s.readSeals(records{"": r}); err != nil {
		return err
	}
	long, err := s.usersWithLongLogs(users)
	if err != nil {
		return err
	}
	for _, r.UserID = range long {
		if err := visit(r); err != nil {
			return err
		}
	}

	r.LongLog = false
	var visitErr error
	visitUser := func() {
		if len(r.Log) > 0 && visitErr == nil {
			slices.SortFunc(r.Log, func(a, b ranking.Event) int { return cmp.Compare(a.Seq, b.Seq) })
			visitErr = visit(r)
		}
		r.Log = r.Log[:0]
	}
	query := s.from("events", "events_by_user").Where(users).Order("user_id")
	if len(long) > 0 {
		query = query.Where("user_id NOT IN ?", long)
	}
	err = eachEvent(query, replayColumns, func(e *ranking.Event, _ []byte) {
		if e.UserID != r.UserID {
			visitUser()
			r.UserID = e.UserID
		}
		r.Log = append(r.Log, *e)
	})
	if err != nil {
		return err
	}
	visitUser()
	return visitErr
}

// usersWithLongLogs returns those of the users whose logs are too long to keep in memory. It reads only the index.
func (s *Snapshot) usersWithLongLogs(users condition) (userIDs []string, err error) {
	if s.Partition.Events() <= int64(s.db.MaxUserReplay) {
		return nil, nil
	}
	query := s.from("events", "events_by_user").Where(users).Group("user_id").Having("COUNT(*) > ?", s.db.MaxUserReplay)
	err = query.Pluck("user_id", &userIDs).Error
	return userIDs, err
}

package repository

import (
	"cmp"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file reads the logs that a [ranking.Past] is made of. They have up to half a million
// events, so no more than one user's are held at a time.

// EachLogOf calls visit with a record of each of the users who has events. The record has
// their Base on this board, and their Log, or else LongLog, and then visit may read it with [Snapshot.StreamLog]. It may make
// no other query, and must not keep the record.
func (st *Standing) EachLogOf(userIDs []string, visit func(*ranking.Record) error) error {
	if len(userIDs) == 0 {
		return nil
	}
	users := where("user_id IN ?", userIDs)
	if st.Partition.KeptEvents() > ranking.MaxPastEvents { // The index alone tells that there are too many.
		var beyond []string
		query := st.from("events", "events_by_user").Where(users).Offset(ranking.MaxPastEvents).Limit(1)
		if err := query.Pluck("user_id", &beyond).Error; err != nil {
			return err
		}
		if len(beyond) > 0 {
			return ranking.ErrLogTooLong
		}
	}
	return st.eachLog(users, visit)
}

// EachLog is [Standing.EachLogOf] for every user.
func (st *Standing) EachLog(visit func(*ranking.Record) error) error {
	return st.eachLog(where("user_id > ''"), visit)
}

func (st *Standing) eachLog(users condition, visit func(*ranking.Record) error) error {
	// LongLog makes readSeals read every seal. Which ones matter depends on logs that are not read yet.
	r := &ranking.Record{LongLog: true}
	if err := st.readSeals(records{"": r}); err != nil {
		return err
	}
	bases := records{}
	if err := st.readBases(bases, where("? AND board = ?", users, ranking.Board{Period: st.Board.Period, Task: st.Board.Task}.String())); err != nil {
		return err
	}
	visitWithBase := func() error {
		r.Base = bases.of(r.UserID).Base
		delete(bases, r.UserID)
		return visit(r)
	}
	long, err := st.usersWithLongLogs(users)
	if err != nil {
		return err
	}
	for _, r.UserID = range long {
		if err := visitWithBase(); err != nil {
			return err
		}
	}

	r.LongLog = false
	var visitErr error
	visitUser := func() {
		if len(r.Log) > 0 && visitErr == nil {
			slices.SortFunc(r.Log, func(a, b ranking.Event) int { return cmp.Compare(a.Seq, b.Seq) })
			visitErr = visitWithBase()
		}
		r.Log = r.Log[:0]
	}
	query := st.from("events", "events_by_user").Where(users).Order("user_id")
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
	if s.Partition.KeptEvents() <= int64(s.db.MaxUserReplay) {
		return nil, nil
	}
	query := s.from("events", "events_by_user").Where(users).Group("user_id").Having("COUNT(*) > ?", s.db.MaxUserReplay)
	err = query.Pluck("user_id", &userIDs).Error
	return userIDs, err
}

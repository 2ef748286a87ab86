package repository

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file reads users' logs, for replays.

// WholeRecords implements [ranking.Archive].
func (s *Snapshot) WholeRecords(userIDs []string) (map[string]*ranking.Record, error) {
	return s.WholeRecordsUpTo(userIDs, ranking.MaxReplayEvents)
}

// WholeRecordsUpTo is [Snapshot.WholeRecords] with a lower limit on the events of several users.
func (s *Snapshot) WholeRecordsUpTo(userIDs []string, events int) (map[string]*ranking.Record, error) {
	rs := newRecords(userIDs)
	if len(userIDs) == 0 {
		return rs, nil
	}
	long, err := s.longLogs(userIDs)
	if err != nil {
		return nil, err
	}
	short := slices.DeleteFunc(slices.Clone(userIDs), func(id string) bool { return slices.Contains(long, id) })
	tooMany := min(events, s.db.MaxReplay) + 1
	if len(short) == 1 {
		tooMany = noLimit
	}
	if len(short) > 0 {
		if err := s.readLogs(rs, where("user_id IN ?", short), tooMany); err != nil {
			return nil, err
		}
	}
	return rs, s.makeWhole(rs, where("user_id IN ?", userIDs), long)
}

// RecordsWithoutLogs implements [ranking.Archive].
func (s *Snapshot) RecordsWithoutLogs(userIDs []string) (map[string]*ranking.Record, error) {
	rs := newRecords(userIDs)
	for chunk := range slices.Chunk(userIDs, maxListItems) {
		if err := s.readRows(rs, where("user_id IN ?", chunk)); err != nil {
			return nil, err
		}
	}
	return rs, nil
}

// NextRecords returns a page of whole records, in order of user id, starting after a
// user and holding about the given number of events. It includes users who have rows
// but no events. last is where the next page starts, or "" at the end. Only that
// user's record can have LongLog.
func (s *Snapshot) NextRecords(after string, events int) (list []*ranking.Record, last string, err error) {
	users := where("user_id > ?", after)
	err = s.from("events", "events_by_user").Where(users).Order("user_id").
		Offset(min(events, s.db.MaxUserReplay)).Limit(1).Select("user_id").Scan(&last).Error
	if err != nil {
		return nil, "", err
	}
	var long []string
	if last != "" {
		users = where("user_id > ? AND user_id <= ?", after, last)
		if long, err = s.longLogs([]string{last}); err != nil {
			return nil, "", err
		}
	}
	rs := records{}
	short := users
	if len(long) > 0 {
		short = where("user_id > ? AND user_id < ?", after, last)
	}
	if err := s.readLogs(rs, short, noLimit); err != nil {
		return nil, "", err
	}
	err = s.makeWhole(rs, users, long)
	for _, r := range rs {
		list = append(list, r)
	}
	slices.SortFunc(list, func(a, b *ranking.Record) int { return cmp.Compare(a.UserID, b.UserID) })
	return list, last, err
}

// noLimit makes GORM leave out the LIMIT clause.
const noLimit = -1

func (s *Snapshot) readAllTallies(rs records, users condition) error {
	if err := s.readTallies(rs, "scores", users); err != nil {
		return err
	}
	return s.readTallies(rs, "board_scores", users)
}

func (s *Snapshot) readRows(rs records, users condition) error {
	if err := s.readAllTallies(rs, users); err != nil {
		return err
	}
	if err := s.readCells(rs, users); err != nil {
		return err
	}
	if err := s.readSeats(rs, users); err != nil {
		return err
	}
	return s.readEntrants(rs, users)
}

// makeWhole reads the rest of the records whose logs have been read, and flags them as
// Whole. The users in long get LongLog instead.
func (s *Snapshot) makeWhole(rs records, users condition, long []string) error {
	if err := s.readRows(rs, users); err != nil {
		return err
	}
	if err := s.readBases(rs, users); err != nil {
		return err
	}
	for _, id := range long {
		rs.of(id).LongLog = true
	}
	for _, r := range rs {
		r.Whole = !r.LongLog
	}
	solvers, err := s.solvers()
	for _, r := range rs {
		r.Solvers = solvers
	}
	return cmp.Or(err, s.readSeals(rs))
}

// longLogs returns those of the users whose logs are too long to read in a
// transaction. It reads only the index, and no more of it than that limit.
func (s *Snapshot) longLogs(userIDs []string) (long []string, err error) {
	if s.Partition.KeptEvents() <= int64(s.db.MaxUserReplay) {
		return nil, nil
	}
	queries := make([]condition, len(userIDs))
	for i, id := range userIDs {
		queries[i] = s.db.operand(where("SELECT user_id FROM "+s.db.using("events", "events_by_user")+
			" WHERE contest_id = ? AND user_id = ? LIMIT 1 OFFSET ?", s.Partition.ID, id, s.db.MaxUserReplay))
	}
	err = s.eachRowOf(queries, func(rows *sql.Rows) error {
		long = append(long, "")
		return rows.Scan(&long[len(long)-1])
	})
	return long, err
}

func (s *Snapshot) readLogs(rs records, users condition, tooManyEvents int) error {
	count := 0
	query := s.from("events", "events_by_user").Where(users).Limit(tooManyEvents)
	err := eachEvent(query, replayColumns, func(e *ranking.Event, _ []byte) {
		r := rs.of(e.UserID)
		r.Log = append(r.Log, *e)
		count++
	})
	if err == nil && count == tooManyEvents {
		return ranking.ErrReplayTooLarge
	}
	for _, r := range rs {
		slices.SortFunc(r.Log, func(a, b ranking.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	}
	return err
}

// StreamLog visits a user's events in the order that [ranking.Replayer.Add]
// wants, however many there are. The database does the sorting, which takes
// seconds for a million events, so this is not for a [Tx].
func (s *Snapshot) StreamLog(userID string, visit func(*ranking.Event)) error {
	order := "kind = 'score', CASE WHEN kind = 'score' THEN at END, seq"
	if s.Partition.IsSeries() {
		order = "kind = 'score', seq"
	}
	query := s.from("events", "events_by_user").Where("user_id = ?", userID).Order(order)
	return eachEvent(query, replayColumns, func(e *ranking.Event, _ []byte) { visit(e) })
}

// LogSince implements [ranking.Archive]. The index ends with seq, so it passes over the
// user's earlier events, apart from their voids.
func (s *Snapshot) LogSince(userID string, seq int64) (log []ranking.Event, err error) {
	for _, kinds := range []string{"target_seq = 0", "target_seq > 0"} {
		query := s.from("events", "events_by_user").Where("user_id = ? AND seq > ?", userID, seq).Where(kinds)
		err := eachEvent(query, replayColumns, func(e *ranking.Event, _ []byte) { log = append(log, *e) })
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(log, func(a, b ranking.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	return log, nil
}

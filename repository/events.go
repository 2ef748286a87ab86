package repository

import (
	"github.com/leaderboard-dev/leaderboard/ranking"
)

type eventRow struct {
	ContestID string
	Seq       int64
	Kind      string
	UserID    string
	At        int64
	AtGiven   bool
	EventID   string
	EventKey  []byte
	Task      string
	Score     int64
	Penalty   int64
	Replaces  string
	TargetSeq int64
	Divisions string
}

func (eventRow) TableName() string { return "events" }

func rowOfEvent(contestID string, e *ranking.Event) eventRow {
	row := eventRow{
		ContestID: contestID, Seq: e.Seq, Kind: string(e.Kind), UserID: e.UserID, At: int64(e.At), AtGiven: e.AtGiven,
		EventID: e.EventID, Task: e.Task, Score: e.Score, Penalty: e.Penalty,
	}
	if e.EventID != "" {
		key := ranking.KeyOfEvent(e.EventID)
		row.EventKey = key[:]
	}
	return row
}

func (r *eventRow) event() ranking.Event {
	return ranking.Event{
		Seq: r.Seq, Kind: ranking.EventKind(r.Kind), UserID: r.UserID, At: ranking.Instant(r.At), AtGiven: r.AtGiven,
		EventID: r.EventID, Task: r.Task, Score: r.Score, Penalty: r.Penalty,
	}
}

// Append adds events to the log.
func (tx *Tx) Append(events []ranking.Event) error {
	rows := make([]eventRow, len(events))
	for i := range events {
		rows[i] = rowOfEvent(tx.Contest.ID, &events[i])
	}
	return insert(tx.sql, tx.db, rows)
}

// EventsByKey implements [ranking.Archive].
func (s *Snapshot) EventsByKey(keys []ranking.EventKey) (map[ranking.EventKey]ranking.Event, error) {
	found := map[ranking.EventKey]ranking.Event{}
	if len(keys) == 0 {
		return found, nil
	}
	values := make([][]byte, len(keys))
	for i := range keys {
		values[i] = keys[i][:]
	}
	var rows []eventRow
	err := s.from("events", "events_by_key").Where("event_key IN ?", values).Find(&rows).Error
	for i := range rows {
		found[ranking.EventKey(rows[i].EventKey)] = rows[i].event()
	}
	return found, err
}

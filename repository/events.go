package repository

import (
	"database/sql"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Divisions and periods have no control characters, so a line break can separate them.
func joinLines(lines []string) string { return strings.Join(lines, "\n") }

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// eventColumns say how much of an event to read. A replay may hold 500,000 events at
// once, and so leaves out their metadata, reasons and keys' labels.
type eventColumns string

const (
	replayColumns eventColumns = commonEventColumns + "'', '', ''"
	allColumns    eventColumns = commonEventColumns + "metadata, reason, key_label"

	commonEventColumns = "seq, kind, user_id, at, at_given, event_id, event_key, task, score, penalty, " +
		"replaces, target_seq, divisions, period, verdict, name, is_move, copied_seq, tiebreaks, "
)

// eachEvent runs a query on the log. It reuses the event and its key, so visit must copy what it keeps.
func eachEvent(query *gorm.DB, columns eventColumns, visit func(e *ranking.Event, key []byte)) error {
	var e ranking.Event
	var key, values sql.RawBytes
	var divisions string
	var copiedSeq sql.NullInt64
	fields := []any{
		&e.Seq, (*string)(&e.Kind), &e.UserID, (*int64)(&e.At), &e.AtGiven, &e.EventID, &key,
		&e.Task, &e.Score, &e.Penalty, &e.Replaces, &e.TargetSeq, &divisions, &e.Period, (*uint8)(&e.Verdict), &e.Name,
		&e.IsMove, &copiedSeq, &values, (*string)(&e.Metadata), &e.Reason, &e.KeyLabel,
	}
	return eachRow(query.Select(string(columns)), func(rows *sql.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		e.Divisions = splitLines(divisions)
		e.CopiedSeq = copiedSeq.Int64
		e.Values = ranking.Values(values)
		visit(&e, key)
		return nil
	})
}

func findEvents(query *gorm.DB) (events []ranking.Event, err error) {
	err = eachEvent(query, allColumns, func(e *ranking.Event, _ []byte) { events = append(events, *e) })
	return events, err
}

// Append adds events to the log. A removal takes effect on its user's base, which no replay could work out later.
func (tx *Tx) Append(events []ranking.Event) error {
	rows := rowList{layout: usualEventsTable}
	if slices.ContainsFunc(events, hasRareColumns) {
		rows.layout = eventsTable
	}
	for _, e := range events {
		var key []byte // NULL, of which the unique index takes any number
		if e.EventID != "" {
			key = new(ranking.KeyOfEvent(e.EventID))[:]
		}
		tx.addEvent(&rows, &e, key)
		if e.Kind.Removes() {
			if err := tx.RemoveFromBase(e.UserID, e.Kind); err != nil {
				return err
			}
		}
	}
	return tx.insert(rows)
}

func (tx *Tx) addEvent(rows *rowList, e *ranking.Event, key []byte) {
	rows.add(tx.Partition.ID, e.Seq, string(e.Kind), e.UserID, int64(e.At), e.AtGiven, e.EventID, key,
		e.Task, e.Score, e.Penalty, e.Replaces, e.TargetSeq, joinLines(e.Divisions), tx.next.Nonce)
	if rows.layout == eventsTable {
		rows.add(string(e.Metadata), e.Period, int(e.Verdict), e.Name, e.Reason, e.IsMove,
			sql.NullInt64{Int64: e.CopiedSeq, Valid: e.CopiedSeq != 0}, storedValues(e.Values), e.KeyLabel)
	}
}

func hasRareColumns(e ranking.Event) bool {
	return e.Metadata != "" || e.Period != "" || e.Verdict != 0 || e.Name != "" || e.Reason != "" || e.IsMove ||
		e.CopiedSeq != 0 || e.Values != "" || e.KeyLabel != ""
}

// EventsByKey implements [ranking.Archive].
func (s *Snapshot) EventsByKey(keys []ranking.EventKey) (map[ranking.EventKey]ranking.Event, error) {
	found := map[ranking.EventKey]ranking.Event{}
	values := make([][]byte, len(keys))
	for i := range keys {
		values[i] = keys[i][:]
	}
	for chunk := range slices.Chunk(values, maxListItems) {
		query := s.from("events", "events_by_key").Where("event_key IN ?", chunk)
		err := eachEvent(query, allColumns, func(e *ranking.Event, key []byte) { found[ranking.EventKey(key)] = *e })
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// EventsBySeq implements [ranking.Archive].
func (s *Snapshot) EventsBySeq(seqs []int64) (map[int64]ranking.Event, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	events, err := findEvents(s.from("events", primary).Where("seq IN ?", seqs))
	found := map[int64]ranking.Event{}
	for _, e := range events {
		found[e.Seq] = e
	}
	return found, err
}

// Voids implements [ranking.Archive].
func (s *Snapshot) Voids(scores []ranking.Event) (map[int64]bool, error) {
	seqs := map[string][]int64{}
	for _, e := range scores {
		seqs[e.UserID] = append(seqs[e.UserID], e.Seq)
	}
	var terms []condition
	for user := range seqs {
		terms = append(terms, where("user_id = ? AND target_seq IN ?", user, seqs[user]))
	}
	void := map[int64]bool{}
	for matches := range anyOf(s.db, terms) {
		events, err := findEvents(s.from("events", "events_by_user").Where(matches).Order("user_id, target_seq, seq"))
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			void[e.TargetSeq] = e.Kind == ranking.KindVoid
		}
	}
	return void, nil
}

// An EventFilter selects from the log. An empty UserID, Task or Kind matches any.
type EventFilter struct {
	After, Through int64 // seq
	UserID, Task   string
	Limit          int
	Kind           ranking.EventKind
}

// IsIndexed reports whether the filter reads only the events that it finds, or those of one user.
func (f EventFilter) IsIndexed() bool { return f.UserID != "" || f.Kind.IsSealing() }

// Events returns events in seq order.
func (s *Snapshot) Events(f EventFilter) ([]ranking.Event, error) {
	query := s.from("events", primary)
	if f.UserID != "" {
		query = s.from("events", "events_by_user").Where("user_id = ?", f.UserID)
	} else if f.Kind.IsSealing() {
		query = s.sealingEvents(f.After)
	}
	if f.Kind != "" {
		query = query.Where("kind = ?", string(f.Kind))
	}
	if f.Task != "" {
		query = query.Where("task = ?", f.Task)
	}
	return findEvents(query.Where("seq > ? AND seq <= ?", f.After, f.Through).Order("seq").Limit(f.Limit))
}

// HasScoreAfter reports whether the log has a score, even a void or trimmed one, beyond a seq.
// It reads the log up to the first.
func (s *Snapshot) HasScoreAfter(seq int64) (bool, error) {
	var seqs []int64
	kinds := []string{string(ranking.KindScore), string(ranking.KindTrimmed)}
	err := s.from("events", primary).Where("seq > ? AND kind IN ?", seq, kinds).Limit(1).Pluck("seq", &seqs).Error
	return len(seqs) > 0, err
}

// Metadata returns the metadata of the scores that set the times of entries, by the seqs in their keys.
func (s *Snapshot) Metadata(entries []ranking.Entry) (map[int64]ranking.Metadata, error) {
	found := map[int64]ranking.Metadata{}
	if !s.Partition.Upkeep.Metadata || len(entries) == 0 {
		return found, nil
	}
	seqs, err := s.seqsInLog(entries)
	if err != nil {
		return nil, err
	}
	query := s.selecting("COALESCE(copied_seq, seq), metadata", "events", where("seq IN ? AND metadata <> ''", seqs))
	err = eachRow(query, func(rows *sql.Rows) error {
		var seq int64
		var text string
		err := rows.Scan(&seq, &text)
		found[seq] = ranking.Metadata(text)
		return err
	})
	if err != nil {
		return nil, err
	}
	return found, s.addTrimmedMetadata(entries, found)
}

package repository

import (
	"context"
	"database/sql"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func eachEntrant(query *gorm.DB, visit func(userID string, e ranking.Entrant)) error {
	var userID, divisions, disqualified string
	var e ranking.Entrant
	return eachRow(query, func(rows *sql.Rows) error {
		err := rows.Scan(&userID, &e.Hidden, &divisions, &e.Name, (*int64)(&e.Listing.At), &e.Listing.Seq,
			(*int64)(&e.MovedAt), &disqualified, &e.Unranked)
		e.Divisions = splitLines(divisions)
		e.Disqualified = splitLines(disqualified)
		visit(userID, e)
		return err
	})
}

func (s *Snapshot) readEntrants(rs records, rows condition) error {
	query := s.selecting("user_id, "+entrantColumns, "entrants", rows)
	return eachEntrant(query, func(userID string, e ranking.Entrant) { rs.of(userID).Entrant = e })
}

// Entrants returns up to limit users who have any status, from an id on and in order.
// Their records have nothing else.
func (s *Snapshot) Entrants(from string, limit int) (list []ranking.Record, err error) {
	// A user who has left all their divisions keeps a row, which says only when they did.
	const hasStatus = "(hidden OR unranked OR divisions <> '' OR name <> '' OR listed_seq <> 0 OR disqualified <> '')"
	query := s.from("entrants", primary).Select("user_id, "+entrantColumns).
		Where("user_id >= ?", from).Where(hasStatus).Order("user_id").Limit(limit)
	err = eachEntrant(query, func(userID string, e ranking.Entrant) {
		list = append(list, ranking.Record{UserID: userID, Entrant: e})
	})
	return list, err
}

// Hidden returns up to limit hidden users with ids above after, in order.
func (s *Snapshot) Hidden(after string, limit int) (ids []string, err error) {
	err = s.from("entrants", "entrants_hidden").Where("hidden = TRUE AND user_id > ?", after).
		Order("user_id").Limit(limit).Pluck("user_id", &ids).Error
	return ids, err
}

// Names returns the names that some users have in a contest, as last committed.
func (db *DB) Names(ctx context.Context, p *ranking.Partition, userIDs []string) (map[string]string, error) {
	var partitionIDs []string
	var rows []condition
	for number, users := range p.Partitions.Split(userIDs) {
		if id := ranking.PartitionID(ranking.ContestOf(p.ID), number); len(users) > 0 {
			partitionIDs = append(partitionIDs, id)
			rows = append(rows, where("(contest_id = ? AND user_id IN ?)", id, users))
		}
	}
	names := map[string]string{}
	if len(rows) == 0 {
		return names, nil
	}
	// The list of ids tells Vitess which shards to ask.
	const statement = "SELECT user_id, name FROM entrants WHERE contest_id IN ? AND ( ? ) AND name <> ''"
	query := db.reads.WithContext(ctx).Raw(statement, partitionIDs, join(rows, " OR "))
	err := eachRow(query, func(rows *sql.Rows) error {
		var userID, name string
		err := rows.Scan(&userID, &name)
		names[userID] = name
		return err
	})
	return names, translate(err)
}

package repository

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A JobKind is a kind of background work. A contest has at most one job of each.
type JobKind string

// The kinds of job.
const (
	JobPurge  JobKind = "purge"  // delete the rows of a deleted contest
	JobSweep  JobKind = "sweep"  // replay every user, to build boards
	JobPrune  JobKind = "prune"  // delete the boards that are no longer kept
	JobSeries JobKind = "follow" // keep a series up to date with its sources; never ends
	JobSeal   JobKind = "seal"   // seal what is due under seal_after, if no write has
	JobTrim   JobKind = "trim"   // delete the events that keep_event_days lets go
	JobSpread JobKind = "spread" // take a change from a contest's first partition to the others
	JobCopy   JobKind = "copy"   // never due; it only records how far the command copy has come
)

// A Job is pending background work on a contest.
type Job struct {
	ContestID string
	Kind      JobKind
	DueAt     ranking.Instant
	Progress  string // where to resume, in a format that the kind chooses
}

// TableName is for GORM.
func (Job) TableName() string { return "jobs" }

// A JobCursor goes round the due jobs of one kind, a page at a time. Jobs that stay
// due, because they are long or keep failing, therefore hide none of those behind them.
type JobCursor struct {
	Kind     JobKind
	PageSize int

	last  *Job            // of the page before, or nil at the start of a round
	dueBy ranking.Instant // when the round began, so that new jobs cannot keep it from ending
}

// InRound reports whether the round has another page.
func (c *JobCursor) InRound() bool { return c.last != nil }

func (c *JobCursor) nextPage(d dialect) condition {
	rows := where("kind = ? AND due_at <= ?", string(c.Kind), int64(c.dueBy))
	if c.InRound() {
		// SQLite seeks by the first comparison, and MySQL by the two in brackets.
		due := int64(c.last.DueAt)
		rows = where("? AND due_at >= ? AND (due_at > ? OR (due_at = ? AND contest_id > ?))",
			rows, due, due, due, c.last.ContestID)
	}
	return d.operand(where("SELECT contest_id, kind, due_at, progress FROM "+d.using("jobs", "jobs_due")+
		" WHERE ? ORDER BY due_at, contest_id LIMIT ?", rows, c.PageSize))
}

// DueJobs returns the next page of each cursor, in one statement, and moves the cursors on.
func (db *DB) DueJobs(ctx context.Context, now ranking.Instant, cursors []*JobCursor) (due []Job, err error) {
	if len(cursors) == 0 {
		return nil, nil
	}
	queries := make([]condition, len(cursors))
	for i, c := range cursors {
		if !c.InRound() {
			c.dueBy = now
		}
		queries[i] = c.nextPage(db.dialect)
	}
	pages := map[JobKind][]Job{}
	err = eachRow(db.reads.WithContext(ctx).Raw("?", join(queries, " UNION ALL ")), func(rows *sql.Rows) error {
		var job Job
		err := rows.Scan(&job.ContestID, (*string)(&job.Kind), (*int64)(&job.DueAt), &job.Progress)
		pages[job.Kind] = append(pages[job.Kind], job)
		return err
	})
	if err != nil {
		return nil, translate(err)
	}
	for _, c := range cursors {
		page := pages[c.Kind]
		slices.SortFunc(page, func(a, b Job) int { // A union promises no order.
			return cmp.Or(cmp.Compare(a.DueAt, b.DueAt), cmp.Compare(a.ContestID, b.ContestID))
		})
		c.last = nil
		if len(page) == c.PageSize {
			c.last = new(page[len(page)-1])
		}
		due = append(due, page...)
	}
	return due, nil
}

// ContestsWithJob returns the ids of the contests that have a job of this kind.
func (db *DB) ContestsWithJob(ctx context.Context, kind JobKind) (ids []string, err error) {
	err = db.reads.WithContext(ctx).Model(Job{}).Where("kind = ?", string(kind)).Pluck("contest_id", &ids).Error
	return ids, translate(err)
}

// Job returns the contest's job of this kind, if it has one.
func (s *Snapshot) Job(kind JobKind) (job Job, found bool, err error) {
	result := s.sql.Where("contest_id = ? AND kind = ?", s.Partition.ID, string(kind)).Find(&job)
	return job, result.RowsAffected > 0, result.Error
}

// SaveJob creates or replaces the contest's job of this kind.
func (tx *Tx) SaveJob(kind JobKind, due ranking.Instant, progress string) error {
	return tx.upsert(rowList{jobsTable, []any{tx.Partition.ID, string(kind), int64(due), progress}})
}

// EndJob deletes the contest's job of this kind.
func (tx *Tx) EndJob(kind JobKind) error {
	return tx.deleteRows("jobs", where("kind = ?", string(kind)))
}

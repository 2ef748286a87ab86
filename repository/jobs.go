package repository

import (
	"context"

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

// DueJobs returns up to limit jobs that are due. Those of series, which
// are always due, come last.
func (db *DB) DueJobs(ctx context.Context, now ranking.Instant, limit int) ([]Job, error) {
	var jobs []Job
	err := db.reads.WithContext(ctx).Select("contest_id, kind, due_at, progress").
		Where("due_at <= ?", int64(now)).Order("due_at DESC").Limit(limit).Find(&jobs).Error
	return jobs, translate(err)
}

// ContestsWithJob returns the ids of the contests that have a job of this kind.
func (db *DB) ContestsWithJob(ctx context.Context, kind JobKind) (ids []string, err error) {
	err = db.reads.WithContext(ctx).Model(Job{}).Where("kind = ?", string(kind)).Pluck("contest_id", &ids).Error
	return ids, translate(err)
}

// Job returns the contest's job of this kind, if it has one.
func (s *Snapshot) Job(kind JobKind) (job Job, found bool, err error) {
	result := s.sql.Where("contest_id = ? AND kind = ?", s.Contest.ID, string(kind)).Find(&job)
	return job, result.RowsAffected > 0, result.Error
}

// SaveJob creates or replaces the contest's job of this kind.
func (tx *Tx) SaveJob(kind JobKind, due ranking.Instant, progress string) error {
	return tx.upsert(rowList{jobsTable, []any{tx.Contest.ID, string(kind), int64(due), progress}})
}

// EndJob deletes the contest's job of this kind.
func (tx *Tx) EndJob(kind JobKind) error {
	return tx.deleteRows("jobs", where("kind = ?", string(kind)))
}

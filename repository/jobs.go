package repository

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A JobKind is a kind of background work. A contest has at most one job of each.
type JobKind string

// The kinds of job.
const (
	JobPurge JobKind = "purge" // delete the rows of a deleted contest
)

// A Job is background work that is owed to a contest.
type Job struct {
	ContestID string
	Kind      JobKind
	DueAt     ranking.Instant
	Progress  string // meaningful to the kind
}

// TableName is for GORM.
func (Job) TableName() string { return "jobs" }

// DueJobs returns up to limit jobs that are due, the longest waiting first.
func (db *DB) DueJobs(ctx context.Context, now ranking.Instant, limit int) ([]Job, error) {
	var jobs []Job
	err := db.reads.WithContext(ctx).Where("due_at <= ?", int64(now)).Order("due_at").Limit(limit).Find(&jobs).Error
	return jobs, translate(err)
}

// SaveJob creates or replaces the contest's job of this kind.
func (tx *Tx) SaveJob(kind JobKind, due ranking.Instant, progress string) error {
	job := Job{ContestID: tx.Contest.ID, Kind: kind, DueAt: due, Progress: progress}
	return tx.sql.Clauses(overwriting([]string{"contest_id", "kind"}, "due_at", "progress")).Create(&job).Error
}

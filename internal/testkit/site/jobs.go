package site

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/audit"
)

// StepDueJobs takes one step of every job that is due, one after another, and reports
// whether any has more to do at once. A job that fails holds up no other.
func (in *Instance) StepDueJobs(ctx context.Context) (more bool, err error) {
	runner := in.Service.Jobs
	for cursors := runner.NewCursors(); len(cursors) > 0; {
		due, pollErr := runner.Due(ctx, cursors)
		for _, job := range due {
			again, stepErr := runner.Step(ctx, job.Kind, job.ContestID)
			more = more || again
			err = errors.Join(err, stepErr)
		}
		if pollErr != nil {
			return more, errors.Join(pollErr, err)
		}
		cursors = slices.DeleteFunc(cursors, func(c *repository.JobCursor) bool { return !c.InRound() })
	}
	return more, err
}

// StepJobs does one step of the background work that is due.
func (s *Site) StepJobs() {
	_, err := s.Instance(0).StepDueJobs(s.T.Context())
	require.NoError(s.T, err)
}

// FinishJobs does all the background work that is due.
func (s *Site) FinishJobs() {
	for more := true; more; {
		var err error
		more, err = s.Instances[0].StepDueJobs(s.T.Context())
		require.NoError(s.T, err)
	}
}

// CommitSettings changes settings as an instance would that dies right after the
// commit: the job that builds the new boards is saved but not begun.
func (s *Site) CommitSettings(contestID string, patch ranking.Patch) {
	p, err := s.Instance(0).DB.Partition(s.T.Context(), contestID)
	require.NoError(s.T, err)
	for _, id := range p.PartitionIDs() {
		_, err := s.Instance(0).DB.Write(s.T.Context(), id, func(tx *repository.Tx) error {
			if _, err := tx.Partition.Reconfigure(patch, 0, ranking.Contents{HasScores: !tx.Partition.IsUnused()}); err != nil {
				return err
			}
			return tx.SaveJob(repository.JobSweep, 0, "")
		})
		require.NoError(s.T, err)
	}
}

// Verify audits the contest and returns the differences, one to a line.
func (s *Site) Verify() string {
	s.T.Helper()
	return s.Audit("c", false)
}

// Rebuild is Verify that also repairs what it finds.
func (s *Site) Rebuild() string {
	s.T.Helper()
	return s.Audit("c", true)
}

// Audit is Verify or Rebuild for any contest.
func (s *Site) Audit(contestID string, mend bool) string {
	s.T.Helper()
	var faults []string
	require.NoError(s.T, s.Instance(1).Service.Auditor.Run(s.T.Context(), audit.Request{
		ContestID: contestID, Mend: mend, Progress: func(int) {}, Report: func(fault string) { faults = append(faults, fault) },
	}))
	return strings.Join(faults, "\n")
}

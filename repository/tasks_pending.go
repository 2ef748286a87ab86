package repository

import (
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A task's first solve is withheld while an earlier score on that task is pending. An index
// of pending scores would slow the writes of every contest. So an instance scans a
// partition's cells for them once, and from then on looks only at the users of new events.

const (
	// maxPendingBytes bounds what is remembered of all partitions' pending scores.
	maxPendingBytes = 16 << 20
	// The bytes that a user, a pending score and each board of that score take, without their ids.
	pendingUserBytes  = 96
	pendingScoreBytes = 64
	pendingBoardBytes = 64
	// pendingLife is how long they are kept after they were last needed.
	pendingLife = time.Minute
	// maxPendingCatchUp is the most new events that are read in place of the cells.
	maxPendingCatchUp = 5000
	// pendingUsersPerRead keeps the logs that one statement reads within the limits of Vitess.
	pendingUsersPerRead = 50
)

// pendingScores are all the pending scores of a partition at one version. They are shared, and never changed.
type pendingScores struct {
	partition ranking.Partition // without its list of tasks, which is large and decides nothing here
	byUser    map[string][]ranking.PendingScore
	bytes     uint32
}

func (p *pendingScores) weigh() uint32 {
	bytes := p.partition.Size()
	for userID, scores := range p.byUser {
		bytes += pendingUserBytes + len(userID) + pendingScoreBytes*cap(scores)
		for _, score := range scores {
			bytes += len(score.Task) + pendingBoardBytes*cap(score.Boards)
			for _, b := range score.Boards {
				bytes += len(b.Period) + len(b.Division) + len(b.League)
			}
		}
	}
	return uint32(bytes)
}

func newPendingScores() limit.Cache[string, *pendingScores] {
	return otter.Must(&otter.Options[string, *pendingScores]{
		MaximumWeight:    maxPendingBytes,
		Weigher:          func(_ string, p *pendingScores) uint32 { return p.bytes },
		ExpiryCalculator: otter.ExpiryWriting[string, *pendingScores](pendingLife),
	})
}

// withholdFirsts deletes each task's first solve that a pending score may yet come before.
func (st *Standing) withholdFirsts(firsts map[string][]ranking.Solve) error {
	if len(firsts) == 0 || !st.Partition.Upkeep.Verdicts {
		return nil
	}
	pending, err := st.pendingScores()
	if err != nil {
		return err
	}
	for _, scores := range pending.byUser {
		for _, score := range scores {
			if solves, ok := firsts[score.Task]; ok && score.MayPrecede(st.Board, solves[0].Stamp) {
				delete(firsts, score.Task)
			}
		}
	}
	return nil
}

func (s *Snapshot) pendingScores() (_ *pendingScores, err error) {
	if s.cachedPending == nil || s.cachedPending.partition.Version != s.Partition.Version {
		if s.cachedPending, err = s.readPendingScores(s.cachedPending); err != nil {
			return nil, err
		}
	}
	s.db.pending.Set(s.Partition.ID, s.cachedPending)
	return s.cachedPending, nil
}

// readPendingScores reads the snapshot's pending scores. If it can, it starts from those of
// an earlier version, which may be nil, and reads only what has changed.
func (s *Snapshot) readPendingScores(earlier *pendingScores) (*pendingScores, error) {
	next := &pendingScores{partition: *s.Partition, byUser: map[string][]ranking.PendingScore{}}
	next.partition.Tasks = nil
	changed, canCatchUp, err := s.changedSincePending(earlier, next)
	if err != nil {
		return nil, err
	}
	// This leaves out the frozen boards, whose names sort before "live". Their cells also count
	// as pending the judged scores that a freeze conceals.
	cells := where("pending > 0 AND board > ?", "live")
	if canCatchUp {
		maps.Copy(next.byUser, earlier.byUser)
		for _, id := range changed {
			delete(next.byUser, id)
		}
		cells = where("user_id IN ? AND ?", changed, cells)
	}
	userIDs, err := s.usersOfCells(cells)
	if err != nil {
		return nil, err
	}
	if err := s.readPendingOf(userIDs, next.byUser); err != nil {
		return nil, err
	}
	next.bytes = next.weigh()
	return next, nil
}

func (s *Snapshot) changedSincePending(earlier, next *pendingScores) (userIDs []string, ok bool, err error) {
	if earlier == nil || !earlier.partition.ReplaysAlike(&next.partition) {
		return nil, false, nil
	}
	return s.UsersSince(earlier.partition.Mark, maxPendingCatchUp)
}

func (s *Snapshot) readPendingOf(userIDs []string, byUser map[string][]ranking.PendingScore) error {
	for chunk := range slices.Chunk(userIDs, pendingUsersPerRead) {
		rs := records{}
		events := where("user_id IN ? AND (kind <> ? OR verdict = ?)",
			chunk, string(ranking.KindScore), int(ranking.Pending))
		if err := s.readLogs(rs, events, noLimit); err != nil {
			return err
		}
		if err := s.readBases(rs, where("user_id IN ? AND task <> ''", chunk)); err != nil {
			return err
		}
		if err := s.readSeals(rs); err != nil {
			return err
		}
		for id, r := range rs {
			byUser[id] = r.PendingScores(s.Partition)
		}
	}
	return nil
}

func (s *Snapshot) usersOfCells(rows condition) (userIDs []string, err error) {
	err = eachRow(s.selecting("DISTINCT user_id", "cells", rows), func(rows *sql.Rows) error {
		userIDs = append(userIDs, "")
		return rows.Scan(&userIDs[len(userIDs)-1])
	})
	return userIDs, err
}

package clics

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// A feed begins again at its first line, and may pause or break off anywhere. This file
// keeps such a second reading from taking the board back to an earlier state.

// readLog learns what earlier runs have written.
func (m *mirror) readLog(ctx context.Context) error {
	m.entrants, m.scores, m.reached = map[string]ranking.Entrant{}, map[string]loggedScore{}, -1
	c, err := m.store.ContestAtOnce(ctx, m.contestID)
	if ranking.IsNoContest(err) {
		return nil
	}
	if err != nil {
		return err
	}
	m.wasOpen = c.FreezeAt == nil
	last, void := map[string]ranking.Event{}, map[int64]bool{}
	for after := int64(0); err == nil && after < c.Seq; after += chunkEvents {
		err = m.store.Read(ctx, m.contestID, store.SlowTimeout, func(snapshot *repository.Snapshot) error {
			events, err := snapshot.Events(repository.EventFilter{After: after, Through: after + chunkEvents, Limit: chunkEvents})
			for _, e := range events {
				if rest, isOurs := strings.CutPrefix(e.EventID, idPrefix); isOurs && strings.Contains(rest, ":") {
					last[rest[:strings.LastIndex(rest, ":")]] = e
				} else if e.Kind == ranking.KindVoid || e.Kind == ranking.KindUnvoid {
					void[e.TargetSeq] = e.Kind == ranking.KindVoid
				}
			}
			return err
		})
	}
	for id, e := range last {
		var logged loggedScore
		logged.number, _ = strconv.Atoi(e.EventID[strings.LastIndex(e.EventID, ":")+1:])
		if !void[e.Seq] && c.StartsAt != nil {
			logged.score = score{e.UserID, e.Task, e.At, e.Verdict, e.Score > 0}
			m.reached = max(m.reached, e.At.Time().Sub(c.StartsAt.Time()))
		}
		m.scores[id] = logged
	}
	return err
}

// isAhead reports whether the contest has submissions that the feed has yet to reach.
func (m *mirror) isAhead(f *feed) bool {
	return !m.isOvertaken(f) && (len(f.submissions) == 0 || f.latest < m.reached)
}

// isOvertaken reports whether the feed has surely said all that earlier runs have written.
// Until then, it takes back only those verdicts and hides that it has itself repeated.
func (m *mirror) isOvertaken(f *feed) bool {
	return m.reached < 0 || f.latest > m.reached || f.isComplete
}

// hasRepeated reports whether the feed has at any time given a submission the verdict of s.
func (f *feed) hasRepeated(submissionID string, s score) bool {
	return s == score{} || s.verdict == ranking.Pending || slices.ContainsFunc(f.typesOf[submissionID], func(id string) bool {
		return f.judged(s, id) == s && f.types[id] != nil
	})
}

// wasThawed reports whether the public has been shown submissions from after a freeze at this time.
func (m *mirror) wasThawed(f *feed, freeze ranking.Instant) bool {
	return m.wasOpen && m.reached >= 0 && f.startsAt().Add(m.reached) >= freeze
}

package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

// This file settles who is unranked, once the scores and voids of a file are in. It compares what the file
// asks for with what the log has, so running it again changes nothing, and finishes an interrupted run.
//
// An import takes back only what an import did. It knows those events by their reasons, which end in the
// lineage of their file. The reasons are stored, and so never change.
const (
	reasonNoScore = "no score in import "
	reasonNoRank  = "no rank in import "
	reasonLifted  = "lifted by an import"
)

// maxUnrankedUsers bounds those of one file, since they are held in memory.
const maxUnrankedUsers = 1_000_000

// unrankedUsers are those who have a row without a score, or one that an export has without a rank.
type unrankedUsers struct {
	ids    []string // in the file's order
	byUser map[string]unrankedUser
}

type unrankedUser struct {
	cause string // reasonNoScore or reasonNoRank
	entrant
}

func (u *unrankedUsers) add(row results.Row) error {
	if !row.HasNoScore && !row.IsUnranked {
		return nil
	}
	id := row.Draft.UserID
	user, isKnown := u.byUser[id]
	if !isKnown {
		if len(u.ids) == maxUnrankedUsers {
			return fmt.Errorf("over %d users lack a score or a rank; split the file", maxUnrankedUsers)
		}
		if u.byUser == nil {
			u.byUser = map[string]unrankedUser{}
		}
		u.ids = append(u.ids, id)
		user.cause = reasonNoScore
	}
	if row.IsUnranked {
		user.cause = reasonNoRank
	}
	user.update(row)
	u.byUser[id] = user
	return nil
}

// noteScore forgets that a user has a row without a score. Their score speaks for them, even if it was
// voided by hand or erased with them.
func (u *unrankedUsers) noteScore(userID string) {
	if u.byUser[userID].cause == reasonNoScore {
		delete(u.byUser, userID)
	}
}

// A mark is what imports have done to one user's status, and have not taken back.
type mark struct {
	cause, lineage string
	unranks, lists bool
	isOverruled    bool // Somebody has since ranked or unlisted the user by hand.
}

// marks are by user.
type marks map[string]mark

// note keeps the marks current with the next event of a log.
func (ms marks) note(e ranking.Event) {
	m, isMarked := ms[e.UserID]
	switch e.Kind {
	case ranking.KindUnrank, ranking.KindList:
		for _, cause := range [...]string{reasonNoScore, reasonNoRank} {
			if lineage, isImports := strings.CutPrefix(e.Reason, cause); isImports {
				m.cause = cause
				m.lineage = lineage
				m.unranks = m.unranks || e.Kind == ranking.KindUnrank
				m.lists = m.lists || e.Kind == ranking.KindList
				ms[e.UserID] = m
			}
		}
	case ranking.KindRerank, ranking.KindUnlist:
		m.unranks = m.unranks && e.Kind != ranking.KindRerank
		m.lists = m.lists && e.Kind != ranking.KindUnlist
		m.isOverruled = m.isOverruled || e.Reason != reasonLifted
		if isMarked && (m.unranks || m.lists || m.isOverruled) {
			ms[e.UserID] = m
		} else {
			delete(ms, e.UserID)
		}
	default:
	}
}

func (im *Import) hasUnrankEvents() bool {
	return slices.ContainsFunc(im.logs, func(p *ranking.Partition) bool { return p.Upkeep.Unranked })
}

func (im *Import) lineage() string { return cmp.Or(im.id.lineage, im.digest) }

// replacesLineage reports whether this file has taken the place of those in a lineage. The voids may have
// been made by an earlier run.
func (im *Import) replacesLineage(lineage string) bool {
	latest := im.history.latest[lineage]
	isVoid := latest != nil && (!latest.stillCounts() || slices.Contains(im.superseded, latest))
	return im.options.replaces() && (lineage == im.lineage() || isVoid)
}

// mayRepeatErased reports whether a user who has no trace in the contest may have been erased since this
// same file was loaded. An erased listing, unlike a score, leaves nothing by which to know it.
func (l *loader) mayRepeatErased() bool {
	isSame := func(f *loggedFile) bool { return f.digest == l.digest }
	return l.history.hasErasures && (l.Duplicates > 0 || l.Scores == 0 || slices.ContainsFunc(l.history.files, isSame))
}

func (l *loader) settleUnranked(ctx context.Context) error {
	isInFile := func(id string) bool { return l.unranked.byUser[id].cause != "" }
	ids := slices.DeleteFunc(slices.Clone(l.unranked.ids), func(id string) bool { return !isInFile(id) })
	for _, id := range slices.Sorted(maps.Keys(l.history.marks)) {
		if !isInFile(id) {
			ids = append(ids, id)
		}
	}
	const mostEventsPerUser = 4
	for _, own := range partition.Group(ids, l.contest.Partitions.OfUser) {
		for chunk := range slices.Chunk(own, bulkEvents/mostEventsPerUser) {
			if err := l.settle(ctx, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle takes users of one partition.
func (l *loader) settle(ctx context.Context, userIDs []string) error {
	var records map[string]*ranking.Record
	err := l.snapshot(ctx, l.contest.Partitions.OfUser(userIDs[0]), func(snapshot *repository.Snapshot) (err error) {
		records, err = snapshot.Records(userIDs)
		return err
	})
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	var drafts []ranking.Draft
	var scoreless []entrant
	mayRepeatErased := l.mayRepeatErased()
	for _, id := range userIDs {
		record, user := records[id], l.unranked.byUser[id]
		_, isMarked := l.history.marks[id]
		if mayRepeatErased && !isMarked && !record.HasEntry() && record.Entrant.Equal(ranking.Entrant{}) {
			if user.cause == reasonNoScore {
				l.Unlisted++
			}
			continue
		}
		if user.cause == reasonNoScore {
			scoreless = append(scoreless, user.entrant)
		}
		drafts = append(drafts, l.statusDrafts(record, user.cause)...)
	}
	// The names come first, so that nobody is shown without theirs.
	if err := l.saveEntrants(ctx, scoreless); err != nil {
		return err
	}
	return l.submitStatus(ctx, drafts)
}

// statusDrafts returns the events that a user needs, given why the file leaves them unranked, if it does.
func (l *loader) statusDrafts(record *ranking.Record, cause string) (drafts []ranking.Draft) {
	add := func(kind ranking.EventKind, reason string) {
		drafts = append(drafts, ranking.Draft{Kind: kind, UserID: record.UserID, Reason: reason})
	}
	isMoot := func(cause string) bool { return cause == reasonNoScore && record.HasEntry() }
	m, isMarked := l.history.marks[record.UserID]
	isWanted := cause != "" && !isMoot(cause) && !m.isOverruled
	isCurrent := isWanted && cause == m.cause && m.lineage == l.lineage()
	// A mark that this file inherits from another lineage is lifted and made anew, so that it names this one.
	if isMarked && !isCurrent && (isMoot(m.cause) || l.replacesLineage(m.lineage)) {
		if m.lists {
			add(ranking.KindUnlist, reasonLifted)
		}
		if m.unranks {
			add(ranking.KindRerank, reasonLifted)
		}
		if m.unranks && !isWanted && record.HasEntry() {
			l.Reranked++
		}
	}
	if !isWanted {
		return drafts
	}
	l.Unranked++
	add(ranking.KindUnrank, cause+l.lineage()) // Where lower wins, only an unranked user may be listed.
	if cause == reasonNoScore {
		add(ranking.KindList, cause+l.lineage())
	}
	return drafts
}

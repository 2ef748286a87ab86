package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

const (
	// eraseEvents is how many events one commit erases, and so bounds its hold on the lock.
	eraseEvents = 1000
	// eraseFor is how long one call works on long logs, so that its client gets an answer.
	eraseFor = 45 * time.Second
)

// Erase removes every trace of a user: their profile, their entries and their
// id in each log. If it fails it is safe to repeat, and must be.
func (s *Service) Erase(ctx context.Context, userID string) error {
	if err := s.DeleteUser(ctx, userID); err != nil {
		return err
	}
	e := eraser{Service: s, userID: userID, visited: map[string]bool{}, began: time.Now()}
	if err := e.eraseFromOwnContests(ctx); err != nil {
		return err
	}
	// A step of a series may have summed the user a moment ago. A new version
	// keeps it from committing, and if it already has, that is erased too.
	series, err := e.seriesOverVisited(ctx)
	if err != nil {
		return err
	}
	for _, id := range series {
		if err := e.eraseFrom(ctx, id); err != nil {
			return err
		}
	}
	if err := e.eraseFromDeleted(ctx); err != nil {
		return err
	}
	if err := e.eraseFromCache(ctx); err != nil {
		return err
	}
	return e.forget(ctx)
}

// An eraser is one erasure of one user.
type eraser struct {
	*Service
	userID  string
	began   time.Time
	visited map[string]bool // the contests that it has erased the user from
}

func (e *eraser) eraseFromOwnContests(ctx context.Context) error {
	ctx, cancel := within(ctx, slowTimeout)
	defer cancel()
	ids, err := e.db.ContestsOf(ctx, e.userID)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = e.eraseFrom(ctx, ids[i])
	}
	return err
}

func (e *eraser) seriesOverVisited(ctx context.Context) (ids []string, err error) {
	all, err := e.allSeries(ctx)
	for id, series := range all {
		if slices.ContainsFunc(series.Sources, func(source ranking.Source) bool { return e.visited[source.ContestID] }) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (e *eraser) eraseFrom(ctx context.Context, contestID string) error {
	e.visited[contestID] = true
	for more := true; more; e.db.GiveWay() {
		_, err := e.write(ctx, contestID, slowTimeout, func(tx *repository.Tx) (err error) {
			more, err = e.eraseSome(tx)
			return err
		})
		if ranking.IsNoContest(err) {
			return nil
		}
		if err != nil {
			return err
		}
		if more && time.Since(e.began) > eraseFor {
			return ranking.Unavailable.Errorf("erasure_unfinished", "the user has more events than one request can erase; repeat it to go on")
		}
	}
	return nil
}

// eraseSome erases the user's oldest events, and reports whether others are left.
// In that case it first logs events that undo all the earlier ones, so that the
// rest of the log still adds up to what is stored, which is nothing.
func (e *eraser) eraseSome(tx *repository.Tx) (more bool, err error) {
	seqs, err := tx.FirstEvents(e.userID, eraseEvents+1)
	if err != nil {
		return false, err
	}
	if len(seqs) <= eraseEvents {
		return false, tx.Erase(e.userID)
	}
	records, err := tx.Records([]string{e.userID})
	if err != nil {
		return false, err
	}
	if !records[e.userID].Equal(&ranking.Record{}) {
		undo := ranking.Request{Derived: true}
		for _, kind := range []ranking.EventKind{ranking.KindRemove, ranking.KindUnhide, ranking.KindDivision} {
			undo.Drafts = append(undo.Drafts, ranking.Draft{Kind: kind, UserID: e.userID})
		}
		if err := e.foldOne(tx, &queuedWrite{request: undo}); err != nil {
			return false, err
		}
	}
	return true, tx.EraseEvents(seqs[:eraseEvents])
}

func (e *eraser) eraseFromDeleted(ctx context.Context) error {
	ctx, cancel := within(ctx, slowTimeout)
	defer cancel()
	ids, err := e.db.ContestsWithJob(ctx, repository.JobPurge)
	for i := 0; i < len(ids) && err == nil; i++ {
		e.dropCache(ctx, ids[i])
		err = e.db.EraseFromDeleted(ctx, ids[i], e.userID)
	}
	return err
}

// eraseFromCache relies on versions: a cache at the database's version cannot
// hold the user, and any other is dropped by the check or as an orphan.
func (e *eraser) eraseFromCache(ctx context.Context) error {
	if e.cache == nil {
		return nil
	}
	unanswered := ranking.Unavailable.Errorf("cache_unavailable", "the user is erased from the database, but Redis did not answer; repeat the request")
	for id := range e.visited {
		_, err := e.checkedHead(ctx, id, true)
		if errors.Is(err, errBypass) {
			return unanswered
		}
		if err != nil && !ranking.IsNoContest(err) {
			return err
		}
	}
	ctx, cancel := within(ctx, slowTimeout)
	defer cancel()
	if e.cacheFailed(e.cache.DropOrphansOf(ctx, e.userID, func(id string) bool { return e.visited[id] })) {
		return unanswered
	}
	return nil
}

// forget removes what would have led a repeat to the same contests.
func (e *eraser) forget(ctx context.Context) error {
	for id := range e.visited {
		if err := e.forgetIn(ctx, id); err != nil {
			return err
		}
	}
	ctx, cancel := within(ctx, writeTimeout)
	defer cancel()
	return e.db.Scrub(ctx)
}

func (e *eraser) forgetIn(ctx context.Context, contestID string) error {
	_, err := e.write(ctx, contestID, writeTimeout, func(tx *repository.Tx) error { return tx.ForgetParticipant(e.userID) })
	if !ranking.IsNoContest(err) {
		return err
	}
	ctx, cancel := within(ctx, writeTimeout)
	defer cancel()
	return e.db.ForgetParticipantOfDeleted(ctx, contestID, e.userID)
}

// backfillParticipants lists the users of the small contests that an older
// release has written to. Until then an erasure has to ask each of those.
func (s *Service) backfillParticipants(ctx context.Context) error {
	for after := ""; ; {
		listing, cancel := within(ctx, readTimeout)
		ids, err := s.db.ContestsToBackfill(listing, after)
		cancel()
		if err != nil || len(ids) == 0 {
			return err
		}
		for _, after = range ids {
			if ctx.Err() != nil {
				return nil
			}
			if _, err := s.write(ctx, after, writeTimeout, (*repository.Tx).BackfillParticipants); err != nil {
				s.log.Debug("a contest's participants are left for later", "contest_id", after, "error", err)
			}
			s.db.GiveWay()
		}
	}
}

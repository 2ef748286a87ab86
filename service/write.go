package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A Receipt answers a request that was committed.
type Receipt struct {
	Contest *ranking.Contest
	Results []ranking.Result // one for each draft
}

// Submit appends a request's events to a contest's log, all or none. It
// returns after the commit, when every instance's reads show them.
func (s *Service) Submit(ctx context.Context, contestID string, r ranking.Request) (Receipt, error) {
	for i := range r.Drafts {
		if err := r.Drafts[i].Check(); err != nil {
			return Receipt{}, &ranking.ItemError{Index: i, Err: err}
		}
	}
	receipt, err := s.writes.submit(ctx, contestID, r)
	if errors.Is(err, ranking.ErrLongLog) && len(r.Drafts) == 1 && r.Drafts[0].Kind == ranking.KindUnhide {
		return s.unhideLongLog(ctx, contestID, r)
	}
	return receipt, err
}

func timeoutFor(r ranking.Request) time.Duration {
	if r.Bulk {
		return slowTimeout
	}
	return writeTimeout
}

// commitBatch writes many requests in one transaction. It gives each its
// receipt or its refusal; an error is the fate of them all.
func (s *Service) commitBatch(ctx context.Context, contestID string, batch []*queuedWrite) (err error) {
	// No request's goroutine is here to recover for the process.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	timeout, events := time.Duration(0), 0
	for _, w := range batch {
		timeout, events = max(timeout, timeoutFor(w.request)), events+len(w.request.Drafts)
	}
	s.batchSizes.Observe(float64(events))
	_, err = s.write(ctx, contestID, timeout, func(tx *repository.Tx) error {
		if appended, err := s.fold(tx, batch); err != nil || appended {
			return err
		}
		return repository.ErrUnchanged
	})
	if !errors.Is(err, ranking.ErrReplayTooLarge) || len(batch) == 1 {
		return err
	}
	// Halving finds the request that is too large, if any one is.
	for half := range slices.Chunk(batch, (len(batch)+1)/2) {
		if err := s.commitBatch(ctx, contestID, half); err != nil {
			for _, w := range half {
				w.err = err
			}
		}
	}
	return nil
}

// fold appends the events of a batch and revises the entries that they touch.
func (s *Service) fold(tx *repository.Tx, batch []*queuedWrite) (appended bool, err error) {
	requests := make([]ranking.Request, len(batch))
	for i, w := range batch {
		requests[i] = w.request
	}
	var archive ranking.Archive = tx
	if len(batch) > 1 {
		archive = sharedArchive{tx}
	}
	ledger, err := ranking.OpenLedger(tx.Contest, s.now(), archive, requests)
	if err != nil {
		return false, err
	}
	for _, w := range batch {
		w.receipt.Contest = tx.Contest
		w.receipt.Results, w.err = ledger.Apply(w.request)
	}
	if err := tx.Append(ledger.Events()); err != nil {
		return false, err
	}
	if err := tx.Revise(ledger.Revisions()); err != nil {
		return false, err
	}
	return len(ledger.Events()) > 0, addRanks(tx, ledger, batch)
}

// foldOne is fold for one request, whose refusal is an error.
func (s *Service) foldOne(tx *repository.Tx, w *queuedWrite) error {
	_, err := s.fold(tx, []*queuedWrite{w})
	return cmp.Or(err, w.err)
}

// A sharedArchive lets the requests that share a transaction replay no more
// between them than one user may. The batch is otherwise split, so that the lock
// is free in between and memory does not add up.
type sharedArchive struct{ *repository.Tx }

func (a sharedArchive) WholeRecords(userIDs []string) (map[string]*ranking.Record, error) {
	return a.WholeRecordsUpTo(userIDs, ranking.MaxUserReplayEvents)
}

// addRanks answers the requests that asked for ranks. A rank can be counted
// only once the whole batch is stored, so the entry is of that moment too.
func addRanks(tx *repository.Tx, ledger *ranking.Ledger, batch []*queuedWrite) error {
	results := map[ranking.Board][]*ranking.Result{}
	entries := map[ranking.Board][]ranking.Entry{}
	for _, w := range batch {
		for i := 0; w.request.Ranked && i < len(w.receipt.Results); i++ {
			r := &w.receipt.Results[i]
			if entry, ok := ledger.Entry(r.UserID, r.Board); ok && r.Board.View != ranking.Hidden {
				results[r.Board], entries[r.Board] = append(results[r.Board], r), append(entries[r.Board], entry)
			}
		}
	}
	for board := range results {
		standing, err := tx.Standing(board)
		if err != nil {
			return err
		}
		ranked, err := tx.Contest.Ties.Rank(standing, entries[board])
		if err != nil {
			return err
		}
		for i, r := range results[board] {
			r.Entry, r.Rank = &ranked[i].Entry, ranked[i].Rank
		}
	}
	return nil
}

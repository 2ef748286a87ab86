package write

import (
	"cmp"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// fold appends the events of a batch and revises the entries that they touch.
func fold(tx *repository.Tx, now ranking.Instant, batch []*queuedWrite) (appended bool, err error) {
	requests := make([]ranking.Request, len(batch))
	for i, w := range batch {
		requests[i] = w.request
	}
	assumesNoRetries := !slices.ContainsFunc(requests, needsEarlierEvents) && tx.AssumeNoRetries()
	var archive ranking.Archive = tx
	if len(batch) > 1 {
		archive = sharedArchive{tx}
	}
	ledger, err := ranking.OpenLedger(tx.Contest, now, archive, requests)
	if err != nil {
		return false, err
	}
	for _, w := range batch {
		w.receipt.Contest = tx.Contest
		w.receipt.Results, w.err = ledger.Apply(w.request)
		if assumesNoRetries && w.err != nil {
			return false, w.err // It may be a retry, which is never refused. The next call will look.
		}
	}
	if err := tx.Append(ledger.Events()); err != nil {
		return false, err
	}
	if err := tx.Revise(ledger.Revisions()); err != nil {
		return false, err
	}
	return len(ledger.Events()) > 0, addRanks(tx, ledger, batch)
}

// needsEarlierEvents reports whether a request must find events in the log by their ids.
// A bulk load is often run again, and a correction names the score that it is about.
func needsEarlierEvents(r ranking.Request) bool {
	return r.Bulk || r.NewUsersOnly || slices.ContainsFunc(r.Drafts, func(d ranking.Draft) bool { return d.Kind != ranking.KindScore || d.TargetID != "" })
}

// InTx appends a request's events in a transaction that the caller holds, and so
// passes no queue.
func InTx(tx *repository.Tx, now ranking.Instant, r ranking.Request) (Receipt, error) {
	w := &queuedWrite{request: r}
	_, err := fold(tx, now, []*queuedWrite{w})
	return w.receipt, cmp.Or(err, w.err)
}

// A sharedArchive lets all the requests of a batch together replay only as many
// events as one user may. A batch that needs more is split, which frees the lock
// between its parts and keeps their memory from adding up.
type sharedArchive struct{ *repository.Tx }

func (a sharedArchive) WholeRecords(userIDs []string) (map[string]*ranking.Record, error) {
	return a.WholeRecordsUpTo(userIDs, ranking.MaxUserReplayEvents)
}

// addRanks answers the requests that asked for ranks. A rank can be counted
// only once the whole batch is stored, so each result gets the entry of that moment too.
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

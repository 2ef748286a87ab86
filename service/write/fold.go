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
	var archive ranking.Archive = tx
	if len(batch) > 1 {
		archive = sharedArchive{tx}
	}
	ledger, err := ranking.OpenLedger(tx.Partition, now, archive, requests)
	if err != nil {
		return false, err
	}
	for _, w := range batch {
		w.receipt.Contest = tx.Partition
		w.receipt.Results, w.err = ledger.Apply(w.request)
		if tx.IsTrusting() && w.err != nil {
			// The log was not searched for this batch's event ids. So the refused request may really be a
			// retry, which must be answered as a duplicate. Returning the error makes
			// [repository.DB.WriteBatch] run the batch again, with that search.
			return false, w.err
		}
	}
	if err := tx.Partition.CheckOpen(ledger.Events()); err != nil {
		return false, err
	}
	if err := tx.Append(ledger.Events()); err != nil {
		return false, err
	}
	if err := tx.Revise(ledger.Updates()); err != nil {
		return false, err
	}
	return len(ledger.Events()) > 0, updateResults(tx, ledger, batch)
}

// careFor has the log searched for a batch's event ids if it is likely to have them. A bulk load
// is often run again, a queue delivers records again, and a correction names the score that it is about.
func careFor(batch []*queuedWrite) repository.Care {
	isCorrection := func(d ranking.Draft) bool { return d.Kind != ranking.KindScore || d.TargetID != "" }
	for _, w := range batch {
		if r := &w.request; r.Bulk || r.NewUsersOnly || r.Separately || slices.ContainsFunc(r.Drafts, isCorrection) {
			return repository.Checking
		}
	}
	return repository.Trusting
}

// InTx appends a request's events in a transaction that the caller holds, and so
// passes no queue.
func InTx(tx *repository.Tx, now ranking.Instant, r ranking.Request) (Receipt, error) {
	w := &queuedWrite{request: r}
	_, err := fold(tx, now, []*queuedWrite{w})
	return w.receipt, cmp.Or(err, w.err)
}

// maxSharedReplay is how many events all the requests of a batch may replay together. A batch that
// needs more is split, which frees the lock between its parts and keeps their memory from adding up.
const maxSharedReplay = 50_000

// A sharedArchive keeps a batch within that limit.
type sharedArchive struct{ *repository.Tx }

func (a sharedArchive) WholeRecords(userIDs []string) (map[string]*ranking.Record, error) {
	return a.WholeRecordsUpTo(userIDs, maxSharedReplay)
}

// updateResults gives results what is known only once the whole batch is stored: a rank, and the
// values of tasks that decay. Each such result gets the entry of that moment too.
func updateResults(tx *repository.Tx, ledger *ranking.Ledger, batch []*queuedWrite) error {
	results := map[ranking.Board][]*ranking.Result{}
	wantsRank := map[*ranking.Result]bool{}
	for _, w := range batch {
		wantsEntry := w.request.Ranked || tx.Partition.Tasks.Decays() && !w.request.Bulk
		for i := 0; wantsEntry && i < len(w.receipt.Results); i++ {
			r := &w.receipt.Results[i]
			if r.Refusal != nil { // It names no user.
				continue
			}
			r.Entry = nil // A later draft may have taken it away.
			if entry, ok := ledger.Entry(r.UserID, r.Board); ok {
				r.Entry = &entry
				results[r.Board] = append(results[r.Board], r)
				wantsRank[r] = w.request.Ranked && !r.Board.IsSecret()
			}
		}
	}
	for board, list := range results {
		standing, err := tx.Standing(board)
		if err == nil && tx.Partition.Tasks.Decays() {
			err = rereadEntries(standing, list)
		}
		if err == nil {
			err = addRanks(standing, slices.DeleteFunc(list, func(r *ranking.Result) bool { return !wantsRank[r] }))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rereadEntries reads the results' entries from the database. With decay, another user's solve changes a
// user's score, and the ledger does not know of that.
func rereadEntries(standing *repository.Standing, results []*ranking.Result) error {
	userIDs := make([]string, len(results))
	for i, r := range results {
		userIDs[i] = r.UserID
	}
	found, err := standing.Find(userIDs)
	keys := make(map[string]ranking.Key, len(found))
	for _, e := range found {
		keys[e.UserID] = e.Key
	}
	for _, r := range results {
		r.Entry.Key = keys[r.UserID]
	}
	return err
}

func addRanks(standing *repository.Standing, results []*ranking.Result) error {
	entries := make([]ranking.Entry, len(results))
	for i, r := range results {
		entries[i] = *r.Entry
	}
	ranked, err := standing.Partition.Ties.Rank(standing, entries)
	for i := range ranked {
		results[i].Rank = ranked[i].Rank
	}
	return err
}

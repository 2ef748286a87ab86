package write

import (
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// addPreviousRanks gives the results that ask for a rank the one that their users have before the batch is stored.
func addPreviousRanks(tx *repository.Tx, ledger *ranking.Ledger, batch []*queuedWrite) error {
	results := map[ranking.Board][]*ranking.Result{}
	for _, w := range batch {
		for i := 0; w.request.Ranked && i < len(w.receipt.Results); i++ {
			if r := &w.receipt.Results[i]; r.Refusal == nil && !r.Board.IsSecret() {
				results[r.Board] = append(results[r.Board], r)
			}
		}
	}
	if err := tx.LoadBoards(slices.Collect(maps.Keys(results))); err != nil {
		return err
	}
	for board, list := range results {
		var entries []ranking.Entry
		list = slices.DeleteFunc(list, func(r *ranking.Result) bool {
			entry, had := ledger.StoredEntry(r.UserID, board)
			if had && !r.Duplicate {
				entries = append(entries, entry)
			}
			return !had || r.Duplicate
		})
		standing, err := tx.Standing(board)
		if err != nil {
			return err
		}
		ranked, err := tx.Partition.Ties.Rank(standing, entries)
		if err != nil {
			return err
		}
		for i := range ranked {
			list[i].Previous = &ranked[i]
		}
	}
	return nil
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

package read

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// EntriesOf returns a page of each board with just one user's row, or with none. The page is nil where there
// is no such board for this reader. Each board is read at its own moment.
//
// Most of a rank's time is the question for its contest's version, so one round trip asks for them all.
func (r *Reader) EntriesOf(ctx context.Context, userID string, boards []Query) ([]*Page, error) {
	contestIDs := make([]string, len(boards))
	for i, q := range boards {
		contestIDs[i] = q.ContestID
	}
	ctx = r.store.WithVersionsOf(ctx, contestIDs)
	selection := ranking.Friends{UserIDs: []string{userID}, Window: ranking.Window{Limit: 1}}
	pages := make([]*Page, len(boards))
	for i, q := range boards {
		page, err := r.Read(ctx, q, selection)
		switch kind := ranking.KindOf(err); {
		case err == nil:
			pages[i] = page
		case kind != ranking.NotFound && kind != ranking.Unauthorized && kind != ranking.Gone:
			return nil, &ranking.ItemError{Index: i, Err: err}
		}
	}
	return pages, nil
}

package series

import (
	"context"
	"math"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// LastRead returns the seq up to which every series has read a partition's log, and beyond which it
// should not be trimmed. A sealed series reads nothing, and would hold a game's log for ever. So it is left
// out, and like any series that finds unread events gone, it sums every user again when it goes on.
func (u *Updater) LastRead(ctx context.Context, partitionID string) (int64, error) {
	uses, err := u.usesOf(ctx, partitionID)
	if err != nil {
		return 0, err
	}
	last := int64(math.MaxInt64)
	for _, use := range uses {
		if use.series.IsSealed() {
			continue
		}
		seq, err := u.lastReadBy(ctx, use.series.ID, partitionID)
		if err != nil && !ranking.IsNoContest(err) {
			return 0, err
		}
		last = min(last, seq)
	}
	return last, nil
}

func (u *Updater) lastReadBy(ctx context.Context, seriesID, partitionID string) (int64, error) {
	last := int64(math.MaxInt64)
	s, err := u.begin(ctx, seriesID)
	if err != nil {
		return last, err
	}
	sources, err := u.sourcesOf(ctx, s.series)
	logs := logsOf(s.series, sources)
	// A series without these cursors begins at the log's end, and finds the earlier users by their stubs.
	for i := 0; i < len(logs) && len(logs) == len(s.Cursors); i++ {
		if at := s.Cursors[i]; logs[i].ContestID == partitionID && at.Board != "" {
			last = min(last, at.Seq)
		}
	}
	return last, err
}

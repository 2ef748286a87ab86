package read

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A Loader fills the boards in memory, in the background. The boards take turns a step at a time, so a
// large one holds up no other. One goroutine copies entries, and a second one follows with their profiles.
type Loader struct {
	store    *store.Store
	boards   *memory.Boards
	profiles *profiles.Profiles
	log      *slog.Logger

	stop       context.CancelFunc
	goroutines sync.WaitGroup
}

// copiedUsers are those that one step has added to a board.
type copiedUsers struct {
	board *memory.Board
	rows  []memory.Row
}

// StartLoader returns a running Loader, which must be closed.
func StartLoader(s *store.Store, boards *memory.Boards, p *profiles.Profiles, log *slog.Logger) *Loader {
	ctx, stop := context.WithCancel(context.Background())
	l := &Loader{store: s, boards: boards, profiles: p, log: log, stop: stop}
	copied := make(chan copiedUsers)
	l.goroutines.Go(func() { l.loadEntries(ctx, copied) })
	l.goroutines.Go(func() {
		for users := range copied {
			l.report(users.board, panics.Catch(func() error { return l.loadProfiles(ctx, users) }))
		}
	})
	return l
}

func (l *Loader) loadEntries(ctx context.Context, copied chan<- copiedUsers) {
	defer close(copied)
	ages := time.NewTicker(memory.AgeEvery)
	defer ages.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ages.C:
			l.boards.Age()
		case board := <-l.boards.Wanted():
			l.report(board, panics.Catch(func() error {
				rows, err := board.Load(snapshotsOf(ctx, l.store))
				if err == nil && len(rows) > 0 {
					copied <- copiedUsers{board, rows}
				}
				return err
			}))
		}
	}
}

func (l *Loader) loadProfiles(ctx context.Context, users copiedUsers) error {
	userIDs := make([]string, len(users.rows))
	for i := range users.rows {
		userIDs[i] = users.rows[i].UserID
	}
	return l.profiles.Preload(ctx, users.board, userIDs)
}

// report needs to tell no client, since the database answers for a board that is not held.
func (l *Loader) report(board *memory.Board, err error) {
	if errors.Is(err, panics.ErrPanicked) {
		l.boards.Forget(board.PartitionID)
		l.log.Error("loading a board into memory failed", "contest_id", board.PartitionID, "error", err)
	} else if err != nil {
		l.log.Debug("a board was not loaded into memory", "contest_id", board.PartitionID, "error", err)
	}
}

// Close stops the Loader, and waits for its step to end.
func (l *Loader) Close() {
	l.stop()
	l.goroutines.Wait()
}

package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A series follows the logs of its sources. Whoever is named in a new event is
// summed again, and the new sum is written to the series like any score.
//
// When a source's board changes with no event to show for it (a thaw, a new
// week, a deletion), that source's log and the series' own are read again from
// the start. The series cannot be read while any of that backlog is left.
// Nor can it while a source's board is being built, or is too far ahead: it would
// go on showing users who have since been hidden or made private.

const (
	// followEvents bounds the events that one step reads: new ones, and as many old.
	followEvents = 2000
	// maxFollowLag is how many new events can be followed within the promised 2 s.
	maxFollowLag = 3 * followEvents
)

// following is the progress of a series. Its JSON form is stored.
type following struct {
	Sources []mark    `json:"sources"`
	Backlog []stretch `json:"backlog,omitzero"`
}

// A mark is how far a source has been followed, and on which board.
type mark struct {
	Board string `json:"board"` // with its generation; empty if there is none to see
	Seq   int64  `json:"seq"`
}

// A stretch is a part of a log that has yet to be read.
type stretch struct {
	ContestID string `json:"contest_id"`
	After     int64  `json:"after"`
	Through   int64  `json:"through"`
}

// A follower is one step of a series.
type follower struct {
	*Service
	series *ranking.Contest
	following
	users      map[string]bool // to be summed again
	unreadable bool            // after this step
}

// errOvertaken ends a step whose reading no longer holds. The next starts afresh.
var errOvertaken = errors.New("the series or a source changed meanwhile")

func (s *Service) follow(ctx context.Context, contestID string) (more bool, err error) {
	f := follower{Service: s, users: map[string]bool{}}
	var before repository.Job
	err = f.snapshot(ctx, contestID, func(snapshot *repository.Snapshot) (err error) {
		f.series = snapshot.Contest
		before, _, err = snapshot.Job(repository.JobFollow)
		return err
	})
	if err != nil || !f.series.IsSeries() {
		return false, err
	}
	if err := json.Unmarshal([]byte(before.Progress), &f.following); err != nil {
		return false, err
	}
	if more, err = f.advance(ctx); err == nil {
		err = f.restate(ctx, before.Progress)
	}
	switch {
	case errors.Is(err, errOvertaken), ranking.IsNoContest(err):
		return false, nil
	case err != nil:
		return false, errors.Join(err, f.withhold(ctx))
	}
	return more, nil
}

// withhold keeps a series that cannot follow its sources from being read, until a step succeeds.
func (f *follower) withhold(ctx context.Context) error {
	if f.series.Upkeep.Summing {
		return nil
	}
	_, err := f.write(ctx, f.series.ID, writeTimeout, func(tx *repository.Tx) error {
		if tx.Contest.Version != f.series.Version { // another instance may be following it
			return repository.ErrUnchanged
		}
		tx.Contest.Upkeep.Summing = true
		return nil
	})
	return err
}

// snapshot is [Service.read], but does not wait behind the contest's own readers.
func (f *follower) snapshot(ctx context.Context, contestID string, fn func(*repository.Snapshot) error) error {
	return admit(ctx, f.snapshots, stepsOfSeries, readTimeout, func(ctx context.Context) error { return f.db.Read(ctx, contestID, fn) })
}

// boardOf returns the board that a source shows the series and its name in a
// mark, unless that board is being built.
func (f *follower) boardOf(source ranking.Source, from *ranking.Contest) (board ranking.Board, name string, building bool) {
	if from == nil {
		return board, "", false
	}
	board, err := f.series.SourceBoard(source, from, f.now())
	if err != nil {
		return board, "", ranking.KindOf(err) == ranking.Unavailable
	}
	return board, fmt.Sprint(from.Upkeep.Generation, "|", board), false
}

// advance moves the marks and the backlog on, and notes the users that it passes.
func (f *follower) advance(ctx context.Context) (more bool, err error) {
	contests, err := f.sourcesOf(ctx, f.series)
	if err != nil {
		return false, err
	}
	names := make([]string, len(f.series.Sources))
	for i, source := range f.series.Sources {
		if _, names[i], f.unreadable = f.boardOf(source, contests[source.ContestID]); f.unreadable {
			return false, nil
		}
	}
	startOver := len(f.Sources) == 0
	f.Sources = append(f.Sources, make([]mark, len(f.series.Sources)-len(f.Sources))...)
	var news []int // the sources that have new events
	for i, source := range f.series.Sources {
		from, name, m := contests[source.ContestID], names[i], &f.Sources[i]
		if name != m.Board {
			if *m, startOver = (mark{Board: name}), true; name != "" {
				m.Seq = from.Seq
				f.readAgain(from)
			}
		}
		if name != "" && m.Seq < from.Seq {
			news = append(news, i)
		}
	}
	lag := int64(0)
	for _, i := range news { // each gets a share, or a busy one would starve the others
		from, m, share := contests[f.series.Sources[i].ContestID], &f.Sources[i], followEvents/len(news)
		unread := stretch{from.ID, m.Seq, from.Seq}
		if err := f.pass(ctx, &unread, &share); err != nil {
			return false, err
		}
		m.Seq, lag = unread.After, lag+unread.Through-unread.After
	}
	if startOver {
		f.readAgain(f.series)
	}
	for budget := followEvents; budget > 0 && len(f.Backlog) > 0; {
		if err := f.pass(ctx, &f.Backlog[0], &budget); err != nil {
			return false, err
		}
		if f.Backlog[0].After >= f.Backlog[0].Through {
			f.Backlog = f.Backlog[1:]
		}
	}
	f.unreadable = len(f.Backlog) > 0 || lag > maxFollowLag
	return len(f.Backlog) > 0 || lag > 0, nil
}

func (f *follower) readAgain(c *ranking.Contest) {
	f.Backlog = slices.DeleteFunc(f.Backlog, func(s stretch) bool { return s.ContestID == c.ID })
	f.Backlog = append(f.Backlog, stretch{ContestID: c.ID, Through: c.Seq})
}

// pass reads as much of a stretch as the budget allows.
func (f *follower) pass(ctx context.Context, s *stretch, budget *int) error {
	size := min(s.Through-s.After, int64(*budget))
	if size <= 0 {
		return nil
	}
	after := s.After
	s.After, *budget = after+size, *budget-int(size)
	err := f.snapshot(ctx, s.ContestID, func(snapshot *repository.Snapshot) error {
		userIDs, err := snapshot.UsersOf(after, s.After)
		for _, id := range userIDs {
			f.users[id] = true
		}
		return err
	})
	if delete(f.users, ""); ranking.KindOf(err) == ranking.NotFound {
		s.After = s.Through
		return nil
	}
	return err
}

// sums reads the users' entries on every source.
func (f *follower) sums(ctx context.Context, userIDs []string) (map[string]ranking.Sum, error) {
	sums := map[string]ranking.Sum{}
	for i, source := range f.series.Sources {
		if len(userIDs) == 0 || f.Sources[i].Board == "" {
			continue
		}
		err := f.snapshot(ctx, source.ContestID, func(snapshot *repository.Snapshot) error {
			board, name, _ := f.boardOf(source, snapshot.Contest)
			if name != f.Sources[i].Board {
				return errOvertaken
			}
			standing, err := snapshot.Standing(board)
			if err != nil {
				return err
			}
			entries, err := standing.Find(userIDs)
			for _, e := range entries {
				sum := sums[e.UserID]
				sum.Add(source, snapshot.Contest, e)
				sums[e.UserID] = sum
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sums, nil
}

// restate commits the new sums with the progress, unless nothing has moved.
func (f *follower) restate(ctx context.Context, before string) error {
	progress, err := json.Marshal(f.following)
	if err != nil || string(progress) == before && f.unreadable == f.series.Upkeep.Summing {
		return err
	}
	userIDs := slices.Sorted(maps.Keys(f.users))
	sums, err := f.sums(ctx, userIDs)
	if err != nil {
		return err
	}
	_, err = f.write(ctx, f.series.ID, writeTimeout, func(tx *repository.Tx) error {
		// Another instance may have written newer sums, or erased one of the users.
		if tx.Contest.Version != f.series.Version {
			return errOvertaken
		}
		records, err := tx.Records(userIDs)
		if err != nil {
			return err
		}
		w := &queuedWrite{request: ranking.Request{Bulk: true, Derived: true}}
		for _, id := range userIDs {
			if draft, differs := tx.Contest.Restate(records[id], sums[id]); differs {
				w.request.Drafts = append(w.request.Drafts, draft)
			}
		}
		if err := f.foldOne(tx, w); err != nil {
			return err
		}
		tx.Contest.Upkeep.Summing = f.unreadable
		return tx.SaveJob(repository.JobFollow, 0, string(progress))
	})
	return err
}

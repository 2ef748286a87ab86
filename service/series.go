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

// followEvents bounds the events that one step reads: new ones, and as many old.
const followEvents = 2000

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
	users map[string]bool // to be summed again
}

// errOvertaken ends a step whose reading no longer holds. The next starts afresh.
var errOvertaken = errors.New("the series or a source changed meanwhile")

func (s *Service) follow(ctx context.Context, contestID string) (more bool, err error) {
	f := follower{Service: s, users: map[string]bool{}}
	var before repository.Job
	err = s.read(ctx, contestID, readTimeout, func(snapshot *repository.Snapshot) (err error) {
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
	if errors.Is(err, errOvertaken) {
		return false, nil
	}
	return more, err
}

// boardOf returns the board that a source shows the series, and its name in a mark.
func (f *follower) boardOf(source ranking.Source, from *ranking.Contest) (ranking.Board, string, error) {
	if from == nil {
		return ranking.Board{}, "", nil
	}
	board, err := f.series.SourceBoard(source, from, f.now())
	switch {
	case ranking.KindOf(err) == ranking.Unavailable:
		return board, "", errOvertaken // being built, and the series never shows a part
	case err != nil:
		return board, "", nil
	}
	return board, fmt.Sprint(from.Upkeep.Generation, "|", board), nil
}

// advance moves the marks and the backlog on, and notes the users that it passes.
func (f *follower) advance(ctx context.Context) (more bool, err error) {
	contests, err := f.sourcesOf(ctx, f.series)
	if err != nil {
		return false, err
	}
	startOver := len(f.Sources) == 0
	f.Sources = append(f.Sources, make([]mark, len(f.series.Sources)-len(f.Sources))...)
	budget := followEvents
	for i, source := range f.series.Sources {
		from, m := contests[source.ContestID], &f.Sources[i]
		_, name, err := f.boardOf(source, from)
		if err != nil {
			return false, err
		}
		if name != m.Board {
			if *m, startOver = (mark{Board: name}), true; name != "" {
				m.Seq = from.Seq
				f.readAgain(from)
			}
		}
		if name != "" {
			news := stretch{from.ID, m.Seq, from.Seq}
			if err := f.pass(ctx, &news, &budget); err != nil {
				return false, err
			}
			m.Seq, more = news.After, more || news.After < news.Through
		}
	}
	if startOver {
		f.readAgain(f.series)
	}
	for budget = followEvents; budget > 0 && len(f.Backlog) > 0; {
		if err := f.pass(ctx, &f.Backlog[0], &budget); err != nil {
			return false, err
		}
		if f.Backlog[0].After >= f.Backlog[0].Through {
			f.Backlog = f.Backlog[1:]
		}
	}
	return more || len(f.Backlog) > 0, nil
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
	err := f.read(ctx, s.ContestID, readTimeout, func(snapshot *repository.Snapshot) error {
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
		if f.Sources[i].Board == "" || len(userIDs) == 0 {
			continue
		}
		err := f.read(ctx, source.ContestID, readTimeout, func(snapshot *repository.Snapshot) error {
			board, name, err := f.boardOf(source, snapshot.Contest)
			if err != nil || name != f.Sources[i].Board {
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
	if err != nil || string(progress) == before {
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
		if _, err := f.fold(tx, []*queuedWrite{w}); err != nil || w.err != nil {
			return errors.Join(err, w.err)
		}
		tx.Contest.Upkeep.Summing = len(f.Backlog) > 0
		return tx.SaveJob(repository.JobFollow, 0, string(progress))
	})
	return err
}

func (s *Service) sourcesOf(ctx context.Context, series *ranking.Contest) (map[string]*ranking.Contest, error) {
	ids := make([]string, len(series.Sources))
	for i, source := range series.Sources {
		ids[i] = source.ContestID
	}
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	return s.db.ContestsByID(ctx, ids)
}

// checkSources refuses a series whose sources cannot be followed. It looks at
// other contests, so it is done before the transaction and not under its lock;
// a source that goes bad later counts as empty.
func (s *Service) checkSources(ctx context.Context, series *ranking.Contest) error {
	if !series.IsSeries() {
		return nil
	}
	contests, err := s.sourcesOf(ctx, series)
	if err != nil {
		return err
	}
	for _, source := range series.Sources {
		if contests[source.ContestID] == nil {
			return ranking.InvalidField("sources", "names %s, which does not exist; create it first", source.ContestID)
		}
		if _, err := series.SourceBoard(source, contests[source.ContestID], s.now()); ranking.KindOf(err) == ranking.Invalid {
			return err
		}
	}
	return s.checkNotASource(ctx, series.ID)
}

func (s *Service) checkNotASource(ctx context.Context, contestID string) error {
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	ids, err := s.db.ContestsWithJob(ctx, repository.JobFollow)
	if err != nil {
		return err
	}
	others, err := s.db.ContestsByID(ctx, ids)
	for _, other := range others {
		if slices.ContainsFunc(other.Sources, func(source ranking.Source) bool { return source.ContestID == contestID }) {
			return ranking.InvalidField("sources", "would make a series of %s, which is a source of %s", contestID, other.ID)
		}
	}
	return err
}

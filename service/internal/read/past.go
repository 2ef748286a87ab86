package read

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/memo"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/coalesce"
	"github.com/leaderboard-dev/leaderboard/service/internal/limit"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// Anyone may ask for the past, and working it out takes a fold of the whole log. So an
// instance keeps what it has folded, brings that up to date from the log's newer events,
// and does only one piece of such work at a time.

const (
	// maxKeptEvents bounds the folded events and their users, at about 150 bytes each.
	maxKeptEvents = 3 * ranking.MaxPastEvents
	// maxKeptEntries bounds the standings, which are kept only for a crowd that asks for the same time.
	maxKeptEntries = ranking.MaxPastEvents
	// keptFor is how long either is kept. It bounds how long an erased user stays in memory. They
	// are never served, since each read first compares the contest's version with the database's.
	keptFor = 30 * time.Second
	// maxCatchUp is the most new events for which catching up is cheaper than folding the log again.
	maxCatchUp = 2000
	// pastWait is how long a read waits for its turn, and maxRest keeps one long fold from using that up.
	pastWait, maxRest = 5 * time.Second, time.Second
)

type pasts struct {
	gate      *limit.Gate
	folded    memo.Cache[boardID, *ranking.Past]
	standings memo.Cache[pastID, *ranking.PastStanding]
	histories coalesce.Group[historyQuery, *History]
}

type pastID struct {
	boardID
	version ranking.Version
	asOf    ranking.Instant
}

func newPasts() *pasts {
	const overhead = 100 // so that empty boards, which a reader can make up, count too
	return &pasts{
		gate: limit.NewGate(1, 1),
		folded: otter.Must(&otter.Options[boardID, *ranking.Past]{
			MaximumWeight:    maxKeptEvents,
			Weigher:          func(_ boardID, p *ranking.Past) uint32 { return uint32(overhead + p.Size()) },
			ExpiryCalculator: otter.ExpiryWriting[boardID, *ranking.Past](keptFor),
		}),
		standings: otter.Must(&otter.Options[pastID, *ranking.PastStanding]{
			MaximumWeight:    maxKeptEntries,
			Weigher:          func(_ pastID, st *ranking.PastStanding) uint32 { return uint32(overhead + st.Size()) },
			ExpiryCalculator: otter.ExpiryWriting[pastID, *ranking.PastStanding](keptFor),
		}),
	}
}

// inTurn runs work when no other runs. While a crowd waits it then rests three times as long
// as it has worked, so that the past takes about a quarter of a core from the present.
func (p *pasts) inTurn(q Query, work func() error) error {
	queue := q.ContestID
	if q.Trusted { // A crowd of visitors must not keep the organisers waiting.
		queue += "/keyed"
	}
	leave, err := p.gate.Enter(queue, pastWait)
	if err != nil {
		return err
	}
	began := time.Now()
	defer func() {
		if p.gate.Readers() > 1 {
			time.AfterFunc(min(3*time.Since(began), maxRest), leave)
		} else {
			leave()
		}
	}()
	return work()
}

// withPast calls fn with a board as it stood at the query's time.
func (r *Reader) withPast(ctx context.Context, q Query, fn func(Standing) error) error {
	c, err := r.store.Contest(ctx, q.ContestID)
	if err != nil {
		return err
	}
	board, err := r.choosePast(q, c)
	if err != nil {
		return err
	}
	id := pastID{boardID{c.ID, board}, c.Version, q.AsOf}
	st, isKept := r.pasts.standings.GetIfPresent(id)
	if !isKept {
		err = r.pasts.inTurn(q, func() error {
			if st, isKept = r.pasts.standings.GetIfPresent(id); isKept {
				return nil
			}
			past, err := r.currentPast(ctx, q)
			if err == nil {
				st = past.Before(q.AsOf)
				r.pasts.standings.Set(pastID{boardID{c.ID, past.Board}, past.Contest.Version, q.AsOf}, st)
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	return fn(pastStanding{st, ctx, r.store})
}

func (r *Reader) choosePast(q Query, c *ranking.Contest) (ranking.Board, error) {
	board, err := r.chooseBoard(q, c)
	switch {
	case err != nil:
		return board, err
	case c.Seq > ranking.MaxPastEvents:
		return board, ranking.ErrLogTooLong
	}
	return board, c.CheckPast()
}

// currentPast returns the past of a board by the log as it is now.
func (r *Reader) currentPast(ctx context.Context, q Query) (past *ranking.Past, err error) {
	var st *repository.Standing
	var logs map[string]*ranking.Record
	var solves map[string][]ranking.Solve
	err = r.WithBoard(ctx, q, store.SlowTimeout, func(standing *repository.Standing) error {
		st = standing
		past, _ = r.pasts.folded.GetIfPresent(boardID{q.ContestID, st.Board})
		if past != nil && past.Contest.Version == st.Contest.Version {
			return nil
		}
		if past, logs, err = logsSince(st, past); err == nil {
			solves, err = st.ValueSolves(st.Board)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if logs != nil { // The fold comes after the snapshot, which it would hold open.
		past = past.With(st.Contest, st.Board, logs, solves)
	}
	r.pasts.folded.Set(boardID{q.ContestID, st.Board}, past)
	return past, nil
}

// logsSince returns a past to go on from, which may be empty, and the logs that it lacks.
func logsSince(st *repository.Standing, kept *ranking.Past) (*ranking.Past, map[string]*ranking.Record, error) {
	if st.Total() == 0 { // Whoever was ever on a board is on it today.
		return &ranking.Past{}, map[string]*ranking.Record{}, nil
	}
	if kept != nil && kept.Size() > 0 && st.Contest.Seq-kept.Contest.Seq <= maxCatchUp && kept.Contest.ReplaysAlike(st.Contest) {
		canCatchUp, err := st.CanCatchUp(kept.Contest.Mark)
		if err != nil {
			return nil, nil, err
		}
		if canCatchUp {
			userIDs, err := st.UsersOf(kept.Contest.Seq, st.Contest.Seq)
			if err != nil {
				return nil, nil, err
			}
			logs, err := st.Logs(userIDs)
			return kept, logs, err
		}
	}
	logs, err := st.AllLogs()
	return &ranking.Past{}, logs, err
}

// A pastStanding is a [Standing] for one read.
type pastStanding struct {
	*ranking.PastStanding
	ctx   context.Context
	store *store.Store
}

func (st pastStanding) CellsUpTo(userIDs []string, limit int) (cellsByUser, error) {
	byUser := cellsByUser{}
	for _, id := range userIDs {
		cells := st.CellsOf(id)
		if limit -= len(cells); limit < 0 {
			return nil, repository.ErrTooManyCells
		}
		if len(cells) > 0 {
			byUser[id] = cells
		}
	}
	return byUser, nil
}

// Metadata may read a later snapshot, since only an erasure changes an event.
func (st pastStanding) Metadata(seqs []int64) (found map[int64]ranking.Metadata, err error) {
	c, _ := st.Subject()
	err = st.store.Read(st.ctx, c.ID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
		found, err = snapshot.Metadata(seqs)
		return err
	})
	return found, err
}

package read

import (
	"cmp"
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// Anyone may ask for the past, and working it out takes a fold of the whole log. So an
// instance keeps what it has folded, brings that up to date from the log's newer events,
// and does only one piece of such work at a time.

const (
	// maxCatchUp is the most new events for which catching up is cheaper than folding the log again.
	maxCatchUp = 2000
	// pastWait is how long a read waits for its turn. maxRest caps the rest after a long fold, so that it
	// does not use up that wait.
	pastWait = 5 * time.Second
	maxRest  = time.Second
)

type pasts struct {
	gate      *limit.Gate
	kept      *pastCache
	histories store.SharedCalls[historyQuery, *History]
}

func newPasts() *pasts { return &pasts{gate: limit.NewGate(1, 1), kept: newPastCache(maxPastBytes)} }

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
		p.kept.reserve(0)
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
	p, err := r.store.Partition(ctx, q.ContestID)
	if err != nil {
		return err
	}
	board, err := r.choosePast(q, p)
	if err != nil {
		return err
	}
	id := boardID{p.ID, board}
	kept := r.pasts.kept
	st := kept.standing(id, p.Version, q.AsOf)
	if st == nil {
		err = r.pasts.inTurn(q, func() error {
			st = kept.standing(id, p.Version, q.AsOf)
			if st != nil {
				return nil
			}
			past, err := r.currentPast(ctx, q)
			if err != nil {
				return err
			}
			st = past.Before(q.AsOf)
			kept.reserve(0)
			kept.keep(past, st)
			return nil
		})
	}
	if err != nil {
		return err
	}
	return fn(pastStanding{st, ctx, r.store})
}

func (r *Reader) choosePast(q Query, p *ranking.Partition) (ranking.Board, error) {
	board, err := r.chooseBoard(q, p)
	switch {
	case err != nil:
		return board, err
	case p.KeptEvents() > ranking.MaxPastEvents:
		return board, ranking.ErrLogTooLong
	}
	return board, cmp.Or(p.CheckPast(), p.CheckKept("as_of", q.AsOf, r.store.Now()))
}

// currentPast returns the past of a board by the log as it is now.
func (r *Reader) currentPast(ctx context.Context, q Query) (past *ranking.Past, err error) {
	err = r.WithBoard(ctx, q, store.SlowTimeout, func(st *repository.Standing) error {
		past, err = r.pasts.update(st)
		return err
	})
	return past, err
}

// update brings the kept past of a board up to a snapshot, or else folds the whole log.
func (p *pasts) update(st *repository.Standing) (*ranking.Past, error) {
	kept := p.kept.past(boardID{st.Partition.ID, st.Board})
	if kept != nil && kept.Partition.Version == st.Partition.Version {
		return kept, nil
	}
	builder := new(ranking.Past).Extend(st.Partition, st.Board)
	// Anyone who was on a board in the past is still on it, so an empty board has an empty past.
	if st.Total() == 0 {
		return buildPast(builder, st)
	}
	userIDs, catchesUp, err := changedSince(kept, st)
	if err != nil {
		return nil, err
	}
	if !catchesUp {
		if err := st.EachLog(p.addTo(builder, st)); err != nil {
			return nil, err
		}
		return buildPast(builder, st)
	}
	builder = kept.Extend(st.Partition, st.Board)
	if err := st.EachLogOf(userIDs, p.addTo(builder, st)); err != nil {
		return nil, err
	}
	return buildPast(builder, st)
}

// changedSince returns the users to replay, if a past lacks only a few events at the log's end. It may be nil.
func changedSince(kept *ranking.Past, st *repository.Standing) (userIDs []string, ok bool, err error) {
	if kept == nil || kept.IsEmpty() || !kept.Partition.ReplaysAlike(st.Partition) {
		return nil, false, nil
	}
	return st.UsersSince(kept.Partition.Mark, maxCatchUp)
}

// addTo returns the function that gives a builder one user's log, and makes room for the result.
func (p *pasts) addTo(builder *ranking.PastBuilder, st *repository.Standing) func(*ranking.Record) error {
	return func(r *ranking.Record) (err error) {
		if r.LongLog {
			err = builder.AddStream(r, st.StreamLog)
		} else {
			builder.AddLog(r)
		}
		p.kept.reserve(builder.Size())
		return err
	}
}

func buildPast(builder *ranking.PastBuilder, st *repository.Standing) (*ranking.Past, error) {
	solves, err := st.ValueSolves(st.Board)
	if err != nil {
		return nil, err
	}
	return builder.Build(solves), nil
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
		limit -= len(cells)
		if limit < 0 {
			return nil, repository.ErrTooManyCells
		}
		if len(cells) > 0 {
			byUser[id] = cells
		}
	}
	return byUser, nil
}

// Metadata may read a later snapshot, since only an erasure changes an event.
func (st pastStanding) Metadata(entries []ranking.Entry) (found map[int64]ranking.Metadata, err error) {
	p, _ := st.Subject()
	err = st.store.Read(st.ctx, p.ID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
		found, err = snapshot.Metadata(entries)
		return err
	})
	return found, err
}

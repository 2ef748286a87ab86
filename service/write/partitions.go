package write

import (
	"context"
	"errors"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// PartlyCounted is the refusal of a request of which other partitions have committed their shares.
type PartlyCounted struct {
	Err     error
	Counted []int // the indexes of those drafts
}

func (e *PartlyCounted) Error() string { return e.Err.Error() }
func (e *PartlyCounted) Unwrap() error { return e.Err }

// rightlyRouted returns the writes whose senders guessed the contest's count of partitions rightly. It
// refuses the others, which the router then sends again.
func rightlyRouted(p *ranking.Partition, batch []*queuedWrite) (right []*queuedWrite) {
	for _, w := range batch {
		w.err = partition.CheckRoute(p, w.partitions)
		if w.err == nil {
			right = append(right, w)
		}
	}
	return right
}

// A share is the drafts of a request that belong to one partition, and what became of them.
type share struct {
	partitionID string
	request     ranking.Request
	indexes     []int // of its drafts in the whole request

	receipt Receipt
	err     error
}

// submitToSeveral checks the whole request, and then commits each partition's share by itself.
func (w *Writer) submitToSeveral(
	ctx context.Context, contestID string, n ranking.Partitions, r ranking.Request,
) (Receipt, error) {
	shares, err := w.divide(ctx, contestID, n, r)
	if err == nil && !r.Separately && (r.IsBatch || len(shares) > 1) {
		err = w.checkWhole(ctx, contestID, n, r, shares[0].partitionID)
	}
	if err != nil {
		return Receipt{}, err
	}
	err = store.SideBySide(ctx, len(shares), len(shares), func(ctx context.Context, i int) error {
		s := shares[i]
		s.receipt, s.err = w.submitToOne(ctx, s.partitionID, n, s.request)
		return nil
	})
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := reunite(shares, len(r.Drafts))
	if err == nil && r.Ranked {
		w.reader.CompleteRanks(ctx, receipt.Contest, receipt.Results)
	}
	return receipt, err
}

// divide splits a request by partition. It returns at least one share, so that even an empty request gets
// a receipt with its contest.
func (w *Writer) divide(
	ctx context.Context, contestID string, n ranking.Partitions, r ranking.Request,
) (shares []*share, err error) {
	indexes := make([]int, len(r.Drafts))
	partitions := make([]int, len(r.Drafts))
	for i, d := range r.Drafts {
		indexes[i] = i
		partitions[i] = n.OfUser(d.UserID)
		if d.UserID == "" { // A void names only its score.
			if partitions[i], err = w.partitionOfTarget(ctx, contestID, n, d); err != nil {
				return nil, &ranking.ItemError{Index: i, Err: err}
			}
		}
	}
	for _, own := range partition.Group(indexes, func(i int) int { return partitions[i] }) {
		s := &share{partitionID: ranking.PartitionID(contestID, partitions[own[0]]), request: r, indexes: own}
		s.request.Drafts = make([]ranking.Draft, len(own))
		for place, i := range own {
			s.request.Drafts[place] = r.Drafts[i]
		}
		shares = append(shares, s)
	}
	if len(shares) == 0 {
		shares = []*share{{partitionID: contestID, request: r}}
	}
	return shares, nil
}

// partitionOfTarget finds the partition of the score that a void or an unvoid names. If no partition has
// the score it returns 0, where the draft gets the usual refusal.
func (w *Writer) partitionOfTarget(
	ctx context.Context, contestID string, n ranking.Partitions, d ranking.Draft,
) (int, error) {
	if d.TargetID == "" {
		return n.OfSeq(d.TargetSeq), nil
	}
	key := ranking.KeyOfEvent(d.TargetID)
	seqs, err := partition.ListAll(ctx, w.router, contestID, n, func(snapshot *repository.Snapshot) ([]int64, error) {
		found, err := snapshot.EventsByKey([]ranking.EventKey{key})
		if e, ok := found[key]; ok && e.Kind != ranking.KindErased {
			return []int64{e.Seq}, err
		}
		return nil, err
	})
	switch {
	case err != nil || len(seqs) == 0:
		return 0, err
	case len(seqs) > 1:
		return 0, ranking.Conflict.Errorf("event_id_reused",
			"users of several partitions have a score with event_id %q; name one by its seq, of %v", d.TargetID, seqs)
	}
	return n.OfSeq(seqs[0]), nil
}

// reunite puts the results back in the request's order. Of several failures it returns one
// whose outcome is unknown, if there is any, since the client must then send it all again.
func reunite(shares []*share, drafts int) (Receipt, error) {
	results := make([]ranking.Result, drafts)
	var committed []*ranking.Partition
	var counted []int
	var refusal error
	for _, s := range shares {
		switch kind := ranking.KindOf(s.err); {
		case s.err == nil:
			committed = append(committed, s.receipt.Contest)
			counted = append(counted, s.indexes...)
			for i, index := range s.indexes {
				results[index] = s.receipt.Results[i]
			}
		case kind == 0, kind == ranking.Unavailable:
			return Receipt{}, s.inWholeRequest()
		case refusal == nil:
			refusal = s.inWholeRequest()
		}
	}
	switch {
	case refusal != nil && len(counted) > 0:
		slices.Sort(counted)
		return Receipt{}, &PartlyCounted{Err: refusal, Counted: counted}
	case refusal != nil:
		return Receipt{}, refusal
	}
	var board ranking.Board
	if drafts > 0 {
		board = results[0].Board
	}
	return Receipt{Contest: ranking.Joined(committed, board), Results: results}, nil
}

func (s *share) inWholeRequest() error {
	if item, ok := errors.AsType[*ranking.ItemError](s.err); ok {
		return &ranking.ItemError{Index: s.indexes[item.Index], Err: item.Err}
	}
	return s.err
}

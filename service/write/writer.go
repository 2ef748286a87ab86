// Package write appends events to contests' logs: scores, and their corrections.
//
// Start with addscore.go, which is the main path: commit, then ZADD and trim.
// queue.go gathers a contest's concurrent requests into batches, and fold.go turns
// a batch into rows. partitions.go divides a request among a contest's partitions, and
// longlog.go replays the logs of users who have too many events for one transaction.
package write

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/read"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A Writer commits requests.
type Writer struct {
	store      *store.Store
	router     *partition.Router
	reader     *read.Reader
	spreader   *partition.Spreader
	longLogs   *LongLogs
	queues     *queues
	batchSizes prometheus.Observer
}

// New returns a Writer that puts up to batchEvents events in one transaction, and
// tells batchSizes how many each had. It must be closed.
func New(
	s *store.Store, router *partition.Router, r *read.Reader, sp *partition.Spreader, longLogs *LongLogs,
	batchEvents int, batchSizes prometheus.Observer,
) *Writer {
	w := &Writer{store: s, router: router, reader: r, spreader: sp, longLogs: longLogs, batchSizes: batchSizes}
	w.queues = newQueues(batchEvents, w.commitOrSplit)
	return w
}

// Queued returns how many events wait for a transaction.
func (w *Writer) Queued() int { return w.queues.queuedEvents() }

// Close answers every queued request, and refuses new ones.
func (w *Writer) Close() { w.queues.close() }

// maxOpenings is how often one write tries to open a contest's partitions. A try is spent on each
// change that comes between, such as one of settings, or the opening for a listing in the same batch.
const maxOpenings = 8

// maxCheckpointRounds is how often one write gets checkpoints. A round is spent on each change that
// outdates one, and on each further user with a long log in a chain of replacements.
const maxCheckpointRounds = 5

// submitToOne commits a request in one partition, which in most contests is all there is.
func (w *Writer) submitToOne(
	ctx context.Context, partitionID string, n ranking.Partitions, r ranking.Request,
) (Receipt, error) {
	var answered []ranking.Result
	for round := 0; ; round++ {
		receipt, err := w.submitToOpened(ctx, partitionID, n, r)
		lacks, from := missingCheckpoints(receipt, err)
		if lacks == nil || round == maxCheckpointRounds {
			if err == nil && answered != nil {
				receipt.Results = append(answered, receipt.Results...)
			}
			return receipt, err
		}
		answered = append(answered, receipt.Results[:from]...)
		r.Drafts = r.Drafts[from:]
		if r.Checkpoints, err = w.longLogs.Checkpoints(ctx, partitionID, lacks, r.Checkpoints); err != nil {
			return Receipt{}, err
		}
	}
}

// missingCheckpoints returns the error that says which checkpoints a request needs, or nil. from is the
// first draft to submit again. It is above 0 only if the drafts count separately, and the earlier ones are
// settled.
func missingCheckpoints(receipt Receipt, err error) (lacks *ranking.LongLogsError, from int) {
	for i := 0; err == nil && i < len(receipt.Results); i++ {
		if lacks, ok := errors.AsType[*ranking.LongLogsError](receipt.Results[i].Refusal); ok {
			return lacks, i
		}
	}
	lacks, _ = errors.AsType[*ranking.LongLogsError](err)
	return lacks, 0
}

// submitToOpened queues a request, and opens the contest's partitions if it has their first score.
func (w *Writer) submitToOpened(
	ctx context.Context, partitionID string, n ranking.Partitions, r ranking.Request,
) (Receipt, error) {
	receipt, err := w.queues.submit(ctx, partitionID, n, r)
	var openErr error
	for opened := 0; ; opened++ {
		refusal, ok := errors.AsType[ranking.UnopenedError](err)
		if !ok {
			break
		}
		if openErr != nil || opened == maxOpenings {
			return Receipt{}, cmp.Or(openErr, err)
		}
		// Open may fail because another shard is down, and still have opened this partition. So the write
		// is tried again in any case.
		openErr = w.spreader.Open(ctx, ranking.ContestOf(partitionID), refusal)
		receipt, err = w.queues.submit(ctx, partitionID, n, r)
	}
	return receipt, err
}

// commitOrSplit commits a batch. If its users' logs are too long to replay together,
// it commits each half apart, until only a request that is too large alone is refused.
func (w *Writer) commitOrSplit(ctx context.Context, partitionID string, batch []*queuedWrite, later func(func())) error {
	timeout, events := time.Duration(0), 0
	for _, queued := range batch {
		timeout = max(timeout, timeoutFor(queued.request))
		events += len(queued.request.Drafts)
	}
	w.batchSizes.Observe(float64(events))
	if !slices.ContainsFunc(batch, func(queued *queuedWrite) bool { return !queued.request.Bulk }) {
		ctx = repository.InBackground(ctx)
	}
	err := panics.Catch(func() error { return w.addScores(ctx, partitionID, timeout, batch, later) })
	if !errors.Is(err, ranking.ErrReplayTooLarge) || len(batch) == 1 {
		return err
	}
	for half := range slices.Chunk(batch, (len(batch)+1)/2) {
		if err := w.commitOrSplit(ctx, partitionID, half, later); err != nil {
			for _, queued := range half {
				queued.err = err
			}
		}
	}
	return nil
}

// correctionTimeout is for a write that is no score. Where tasks decay and have boards of
// their own, one hide can move every solver on each of them.
const correctionTimeout = 30 * time.Second

func timeoutFor(r ranking.Request) time.Duration {
	switch {
	case r.Bulk:
		return store.SlowTimeout
	case len(r.Drafts) == 1 && r.Drafts[0].Kind != ranking.KindScore:
		return correctionTimeout
	}
	return store.WriteTimeout
}

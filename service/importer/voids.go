package importer

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// voidQueue is how far a loader has come in voiding the superseded scores, in the log's order.
type voidQueue struct {
	files          map[fileID]bool
	after, through int64   // the seqs that are yet to be read
	replacements   []int64 // the seqs of corrections that go with the superseded scores
}

func newVoidQueue(superseded []*loggedFile) voidQueue {
	q := voidQueue{files: map[fileID]bool{}}
	for _, f := range superseded {
		if !f.stillCounts() {
			continue
		}
		if len(q.files) == 0 {
			q.after = f.starts[0] - 1 // The files are in the order of their first scores.
		}
		q.files[f.fileID] = true
		q.through = max(q.through, f.lastSeq)
	}
	return q
}

func (q *voidQueue) hasMore() bool { return q.after < q.through || len(q.replacements) > 0 }

func voidOf(seq int64) (void pendingEvent) {
	void.Draft = ranking.Draft{Kind: ranking.KindVoid, TargetSeq: seq}
	return void
}

// nextVoids returns voids for up to limit of the superseded scores. It stops at the first score in a
// partition for which mayVoidIn is false.
func (l *loader) nextVoids(
	ctx context.Context, limit int, mayVoidIn func(partition int) bool,
) (voids []pendingEvent, err error) {
	q := &l.toVoid
	for len(voids) < limit && len(q.replacements) > 0 {
		voids = append(voids, voidOf(q.replacements[0]))
		q.replacements = q.replacements[1:]
	}
	if q.after >= q.through {
		return voids, nil
	}
	for e, err := range l.events(ctx, q.after) {
		if err != nil {
			return nil, err
		}
		if e.Seq > q.through {
			break
		}
		if id, _ := fileOf(e.EventID); q.files[id] && !l.history.void.has(e.Seq) {
			if len(voids) >= limit || !mayVoidIn(l.partitionOfSeq(e.Seq)) {
				q.after = e.Seq - 1
				return voids, nil
			}
			voids = append(voids, voidOf(e.Seq))
		}
	}
	q.after = q.through
	return voids, nil
}

package read

import (
	"context"
	"errors"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// Most users are below the top, and to ask Redis for the top's version only to learn
// that would cost each of their ranks a round trip. So an instance remembers the contests
// whose reads went below the top. That memory only chooses where to ask first: a deep
// cache and the database each check the version themselves.

// maxKnownBytes has room for some 10,000 ordinary contests or partitions. A rank in any other takes that round trip.
const maxKnownBytes = 12 << 20

// knownPartitions are partitions as they were last seen, by their ids.
type knownPartitions = limit.Cache[string, *ranking.Partition]

func newKnownPartitions() knownPartitions {
	return otter.Must(&otter.Options[string, *ranking.Partition]{
		MaximumWeight: maxKnownBytes,
		Weigher:       func(_ string, p *ranking.Partition) uint32 { return uint32(p.Size()) },
	})
}

// tryShortcut reads a deep cache at once, or returns [ranking.ErrBeyondPrefix] for users
// who were below the top a moment ago. A [ranking.Window] does not take it, as the top may
// have that page ready. The error is [store.ErrBypass] if the shortcut does not apply.
func (r *Reader) tryShortcut(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	_, isWindow := selection.(ranking.Window)
	if lookups, isPart := selection.(partialSelection); isWindow || isPart && lookups.isOfTop() || q.Fresh {
		return nil, store.ErrBypass
	}
	known, isKnown := r.known.GetIfPresent(q.ContestID)
	if !isKnown {
		return nil, store.ErrBypass
	}
	if !r.cache.Deep(known) {
		if r.wasBelowTop(q, known, selection) {
			return nil, ranking.ErrBeyondPrefix
		}
		return nil, store.ErrBypass
	}
	page, err := r.readDeep(ctx, q, known, selection)
	if errors.Is(err, store.ErrBypass) {
		r.known.Invalidate(q.ContestID)
	}
	return page, err
}

// wasBelowTop reports whether a selection reaches below all that was cached a moment ago.
func (r *Reader) wasBelowTop(q Query, known *ranking.Partition, selection ranking.Selection) bool {
	t := r.lastTop(q, known)
	if t == nil || r.cache.Deep(t.partition) {
		return false
	}
	_, err := t.pick(selection)
	return errors.Is(err, ranking.ErrBeyondPrefix)
}

// readBelowTop is [Reader.readDeep], or [ranking.ErrBeyondPrefix] if the contest has no
// deep cache. It remembers the contest for the shortcut.
func (r *Reader) readBelowTop(
	ctx context.Context, q Query, p *ranking.Partition, selection ranking.Selection,
) (*Page, error) {
	if !r.cache.Deep(p) {
		r.known.Set(q.ContestID, p)
		return nil, ranking.ErrBeyondPrefix
	}
	page, err := r.readDeep(ctx, q, p, selection)
	if err == nil {
		r.known.Set(q.ContestID, page.Contest)
	}
	return page, err
}

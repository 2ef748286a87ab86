package read

import (
	"context"
	"errors"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A layer is one place from which a partition's board can be read. If it cannot
// answer, [passesOn] is true of its error, and the next layer is asked.
type layer func(context.Context, Query, ranking.Selection) (*Page, error)

// passesOn reports whether a layer has failed, or does not reach as far as a selection.
func passesOn(err error) bool {
	return errors.Is(err, store.ErrBypass) || errors.Is(err, ranking.ErrBeyondPrefix)
}

// No client can name these sources.
const (
	// forLists is that of long lists, which would hold up Redis or the other readers of a batch.
	forLists Source = "lists"
	// ofLeague is that of every league, whose board only the database has.
	ofLeague Source = "league"
)

// stackLayers returns the layers of each source, in the order in which they are asked.
func (r *Reader) stackLayers() map[Source][]layer {
	database := newDatabase(r.profiles, r.withCurrent).read
	index := r.unbatched(r.withOptimistic)
	return map[Source][]layer{
		"":       {r.fromRedis, r.fromMemory, database},
		forLists: {r.fromMemory, index},
		ofLeague: {index},

		FromCache:  {r.fromTop(r.currentTop), index},
		FromZSet:   {r.fromTop(r.reloadTop), index},
		FromMiss:   {r.fromTop(r.refillTop), index},
		FromIndex:  {index},
		FromRanges: {index},
		FromScan:   {r.unbatched(r.slowed((*repository.Standing).WithoutIndex))},
		FromCount:  {r.unbatched(r.slowed((*repository.Standing).WithoutRanges))},
	}
}

// readOne reads one partition, which in most contests is all there is.
func (r *Reader) readOne(ctx context.Context, q Query, selection ranking.Selection) (page *Page, err error) {
	if q.IsPast {
		return r.fromPast(ctx, q, selection)
	}
	if q.League != "" {
		q.Source = ofLeague
	}
	for _, read := range r.layers[q.Source] {
		if page, err = read(ctx, q, selection); !passesOn(err) {
			break
		}
	}
	return page, err
}

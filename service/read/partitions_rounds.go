package read

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// These are [partition.Gatherer.Surplus]. An entry costs far more if it comes with its details.
const surplusEntries, surplusWithDetails = 2000, 50

// A partialSelection is a selection whose runs are to be merged with those of other partitions.
// Its [Page] has only the board's total and an answer, and so needs no profiles.
type partialSelection []ranking.Lookup

func (p partialSelection) Lookups() []ranking.Lookup             { return p }
func (partialSelection) Pick([]ranking.Run) (ranking.Run, error) { return ranking.Run{}, nil }

type answer struct {
	runs []ranking.Run
	details
}

// isOfTop reports whether a selection begins at a board's first entry.
func (p partialSelection) isOfTop() bool {
	return len(p) == 1 && p[0] == ranking.Lookup{Limit: p[0].Limit}
}

// rounds read the partitions for one reader, and keep each one's latest answer.
type rounds struct {
	*Reader
	query Query
	Consensus
	answers []partition.BoardPart
	details []details // of each partition's latest answer
	// earlier has the metadata of the earlier answers. A user who has moved between two rounds may be
	// shown with the older entry.
	earlier map[int64]ranking.Metadata
	status  store.CacheStatus // a hit only if every round so far was
}

func (r *Reader) newRounds(q Query) *rounds {
	n := q.partitions.Count()
	return &rounds{
		Reader:  r,
		query:   q,
		answers: make([]partition.BoardPart, n),
		details: make([]details, n),
		earlier: map[int64]ranking.Metadata{},
	}
}

func (rs *rounds) ask(ctx context.Context, lookups [][]ranking.Lookup) (ranking.Ties, []partition.BoardPart, error) {
	var asked []int
	for p := range lookups {
		if len(lookups[p]) > 0 {
			asked = append(asked, p)
		}
	}
	pages := make([]*Page, len(asked))
	var cells atomic.Int64
	var cost store.Trace
	traced := store.WithTrace(ctx, &cost)
	err := store.SideBySide(traced, len(asked), rs.width(lookups), func(ctx context.Context, i int) (err error) {
		if cells.Load() > 2*maxReplyCells { // Each partition lists somewhat more than the reply will show.
			return errTooManyCells
		}
		pages[i], err = rs.readOne(ctx, rs.query.OfPartition(asked[i]), partialSelection(lookups[asked[i]]))
		if err == nil {
			cells.Add(int64(countCells(pages[i].answer.cells)))
		}
		return err
	})
	rs.status = store.WorstTrace(cost, store.Trace{Cache: rs.status}).Cache
	cost.Cache = rs.status
	store.AddTrace(ctx, cost)
	for i := 0; i < len(asked) && err == nil; i++ {
		p, page := asked[i], pages[i]
		maps.Copy(rs.earlier, rs.details[p].metadata)
		rs.answers[p] = partition.BoardPart{Total: page.Total, Runs: page.answer.runs}
		rs.details[p] = page.answer.details
		err = rs.Add(page.Contest, page.Board)
	}
	if err != nil || len(rs.partitions) == 0 {
		return "", rs.answers, err
	}
	return rs.partitions[0].Ties, rs.answers, nil
}

// width returns how many partitions are read at once. An ordinary reader waits at many, so that it joins
// the next batch of each. A reader who asks for many lookups, or for cells, shares no batch. It reads only
// a few at once, which leaves most of the contest's connections to others.
func (rs *rounds) width(lookups [][]ranking.Lookup) int {
	const wide, narrow, fewLookups = 64, 3, 20
	areMany := func(own []ranking.Lookup) bool { return len(own) > fewLookups }
	if rs.query.Tasks || slices.ContainsFunc(lookups, areMany) {
		return narrow
	}
	return wide
}

func countCells(cells cellsByUser) (count int) {
	for _, ofUser := range cells {
		count += len(ofUser)
	}
	return count
}

// run reads a selection, without profiles.
func (rs *rounds) run(ctx context.Context, selection ranking.Selection) (run ranking.Run, total int64, err error) {
	gatherer := partition.Gatherer{Partitions: rs.query.partitions, Surplus: surplusEntries}
	gatherer.Ask = func(lookups [][]ranking.Lookup) (ranking.Ties, []partition.BoardPart, error) {
		return rs.ask(ctx, lookups)
	}
	if rs.query.wantsDetails() {
		gatherer.Surplus = surplusWithDetails
	}
	runs, total, err := gatherer.Runs(selection.Lookups())
	if err == nil {
		run, err = selection.Pick(runs)
	}
	return run, total, err
}

// detailsOf picks a run's details from the answers that its entries came with.
func (rs *rounds) detailsOf(run ranking.Run) (d details, err error) {
	if !rs.query.wantsDetails() {
		return d, nil
	}
	d = details{cells: cellsByUser{}, metadata: map[int64]ranking.Metadata{}}
	for _, e := range run.Entries {
		own := rs.details[rs.query.partitions.OfUser(e.UserID)]
		d.cells[e.UserID] = own.cells[e.UserID]
		d.metadata[e.Seq] = cmp.Or(own.metadata[e.Seq], rs.earlier[e.Seq])
	}
	if countCells(d.cells) > maxReplyCells {
		return d, errTooManyCells
	}
	return d, nil
}

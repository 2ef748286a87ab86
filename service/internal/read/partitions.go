package read

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/gather"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// A contest with partitions is read in rounds, which package gather works out. In each round
// every partition is read as a contest of its own: from its cached top, its deep cache or
// its shard, in one batch with the other readers who wait for it.

// These are [gather.Board.Surplus]. An entry costs far more if it comes with its details.
const surplusEntries, surplusWithDetails = 2000, 50

// changePauses come before the further tries of a read that has met a change on its way over the partitions.
var changePauses = []time.Duration{0, 25 * time.Millisecond, 100 * time.Millisecond}

// Routed calls fn with a query that knows its contest's partitions; see [store.Store.Route].
func (r *Reader) Routed(ctx context.Context, q Query, fn func(Query) error) error {
	return r.store.Route(ctx, q.ContestID, func(n ranking.Partitions) error {
		q.partitions = n
		if q.IsPast && n.Several() {
			// The contest may since have been made again with one partition.
			c, err := r.store.Contest(ctx, q.ContestID)
			if err != nil {
				return err
			}
			return cmp.Or(store.CheckRoute(c, n), c.CheckAccess(q.Trusted), ranking.NotWithPartitions("as_of"))
		}
		err := fn(q)
		for i := 0; n.Several() && errors.Is(err, ranking.ErrChanging) && i < len(changePauses); i++ {
			time.Sleep(changePauses[i])
			q.Fresh = true // A partition's cache may have missed the change.
			err = fn(q)
		}
		return err
	})
}

// Partitions returns those of a query that [Reader.Routed] gave.
func Partitions(q Query) ranking.Partitions { return q.partitions }

// OfPartition returns such a query for one of them.
func OfPartition(q Query, partition int) Query {
	q.ContestID = ranking.PartitionID(q.ContestID, partition)
	return q
}

// A Consensus checks that the partitions which one reply is made of have the same settings
// and seals, and show the same period. Its zero value has seen none.
type Consensus struct {
	contests []*ranking.Contest
	board    ranking.Board
}

// Add takes a partition that was read.
func (c *Consensus) Add(contest *ranking.Contest, b ranking.Board) error {
	if len(c.contests) > 0 && (contest.Upkeep.Partitioning != c.contests[0].Upkeep.Partitioning || b.Period != c.board.Period) {
		return ranking.ErrChanging
	}
	c.contests, c.board = append(c.contests, contest), b
	return nil
}

// Subject returns the contest and the board that the partitions make up.
func (c *Consensus) Subject() (*ranking.Contest, ranking.Board) {
	return ranking.Joined(c.contests, c.board), c.board
}

// A part is a selection whose runs are to be merged with those of other partitions.
// Its [Page] has only the board's total and an answer, and so needs no profiles.
type part []ranking.Lookup

func (p part) Spots() []ranking.Lookup               { return p }
func (part) Pick([]ranking.Run) (ranking.Run, error) { return ranking.Run{}, nil }

type answer struct {
	runs []ranking.Run
	details
}

// isOfTop reports whether a selection begins at a board's first entry.
func (p part) isOfTop() bool { return len(p) == 1 && p[0] == ranking.Lookup{Limit: p[0].Limit} }

// rounds are those of one reader.
type rounds struct {
	*Reader
	query Query
	Consensus
	answers []gather.Answer
	details []details // of each partition's latest answer
	earlier map[int64]ranking.Metadata
}

func (r *Reader) newRounds(q Query) *rounds {
	n := q.partitions.Count()
	return &rounds{Reader: r, query: q, answers: make([]gather.Answer, n), details: make([]details, n), earlier: map[int64]ranking.Metadata{}}
}

func (rs *rounds) ask(ctx context.Context, lookups [][]ranking.Lookup) (ranking.Ties, []gather.Answer, error) {
	var asked []int
	for p := range lookups {
		if len(lookups[p]) > 0 {
			asked = append(asked, p)
		}
	}
	pages := make([]*Page, len(asked))
	var cells atomic.Int64
	err := store.SideBySide(ctx, len(asked), rs.width(lookups), func(ctx context.Context, i int) (err error) {
		if cells.Load() > 2*maxReplyCells { // Each partition lists somewhat more than the reply will show.
			return errTooManyCells
		}
		if pages[i], err = rs.readOne(ctx, OfPartition(rs.query, asked[i]), part(lookups[asked[i]])); err == nil {
			cells.Add(int64(countCells(pages[i].answer.cells)))
		}
		return err
	})
	for i := 0; i < len(asked) && err == nil; i++ {
		p, page := asked[i], pages[i]
		maps.Copy(rs.earlier, rs.details[p].metadata)
		rs.answers[p], rs.details[p] = gather.Answer{Total: page.Total, Runs: page.answer.runs}, page.answer.details
		err = rs.Add(page.Contest, page.Board)
	}
	if err != nil || len(rs.contests) == 0 {
		return "", rs.answers, err
	}
	return rs.contests[0].Ties, rs.answers, nil
}

// width lets a reader wait at many partitions at once, so that it shares each one's next batch. One who
// asks much of each, or for cells, shares nothing, and leaves most of the contest's connections to others.
func (rs *rounds) width(lookups [][]ranking.Lookup) int {
	const wide, narrow, fewLookups = 64, 3, 20
	if rs.query.Tasks || slices.ContainsFunc(lookups, func(own []ranking.Lookup) bool { return len(own) > fewLookups }) {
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
	board := gather.Board{Partitions: rs.query.partitions, Surplus: surplusEntries}
	board.Ask = func(lookups [][]ranking.Lookup) (ranking.Ties, []gather.Answer, error) { return rs.ask(ctx, lookups) }
	if rs.query.wantsDetails() {
		board.Surplus = surplusWithDetails
	}
	runs, total, err := board.Runs(selection.Spots())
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
		own := rs.details[rs.query.partitions.OfSeq(e.Seq)]
		d.cells[e.UserID], d.metadata[e.Seq] = own.cells[e.UserID], cmp.Or(own.metadata[e.Seq], rs.earlier[e.Seq])
	}
	if countCells(d.cells) > maxReplyCells {
		return d, errTooManyCells
	}
	return d, nil
}

type windowQuery struct {
	Query
	ranking.Window
}

// readSeveral reads a selection from all the partitions. Those who wait for the same page share it.
func (r *Reader) readSeveral(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	read := func(ctx context.Context) (*Page, error) { return r.gatherPage(ctx, q, selection) }
	if window, isWindow := selection.(ranking.Window); isWindow && q.Source == "" {
		return r.windows.Do(ctx, windowQuery{q, window}, read)
	}
	return read(ctx)
}

func (r *Reader) gatherPage(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	rs := r.newRounds(q)
	run, total, err := rs.run(ctx, selection)
	if err != nil {
		return nil, err
	}
	d, err := rs.detailsOf(run)
	if err != nil {
		return nil, err
	}
	readProfiles := r.profiles.ForPage
	if _, isRank := selection.(ranking.Around); isRank {
		readProfiles = r.profiles.Shared
	} else if part(selection.Spots()).isOfTop() && !q.wantsDetails() {
		readProfiles = r.profiles.ForTop
	}
	c, board := rs.Subject()
	byUser, err := readProfiles(ctx, c, UsersIn(&run))
	if err != nil {
		return nil, err
	}
	return newPage(c, board, q.periodName(board), total, run, byUser, d), nil
}

// onEachPartition calls fn with the board of every partition, side by side. It may call fn twice for one.
func (r *Reader) onEachPartition(ctx context.Context, q Query, fn func(partition int, st *repository.Standing) error) (agreed Consensus, err error) {
	n := q.partitions.Count()
	standings := make([]*repository.Standing, n)
	err = store.SideBySide(ctx, n, store.ReadWidth, func(ctx context.Context, p int) error {
		own := OfPartition(q, p)
		return r.store.ReadOptimistically(ctx, own.ContestID, r.onBoard(own, func(st *repository.Standing) error {
			standings[p] = st
			return fn(p, st)
		}))
	})
	for p := 0; p < n && err == nil; p++ {
		err = agreed.Add(standings[p].Subject())
	}
	return agreed, err
}

// CompleteRanks turns the ranks that a write's results have in their own partitions into those on
// the whole board. Where that fails it leaves no rank, because the write has counted all the same.
func (r *Reader) CompleteRanks(ctx context.Context, c *ranking.Contest, results []ranking.Result) {
	byBoard := map[ranking.Board][]*ranking.Result{}
	for i := range results {
		if result := &results[i]; result.Rank > 0 {
			byBoard[result.Board] = append(byBoard[result.Board], result)
		}
	}
	for board, list := range byBoard {
		counts, counted := make([][]ranking.Lookup, c.Partitions.Count()), make([][]*ranking.Result, c.Partitions.Count())
		for _, result := range list {
			for p := range counts {
				if p != c.Partitions.OfSeq(result.Entry.Seq) {
					counts[p], counted[p] = append(counts[p], gather.CountAbove(c.Ties, result.Entry.Key)), append(counted[p], result)
				}
			}
		}
		q := Query{ContestID: c.ID, Filter: ranking.Filter{Period: board.Period, Live: true}, Trusted: true, partitions: c.Partitions}
		_, answers, err := r.newRounds(q).ask(ctx, counts)
		for p, a := range answers {
			for i, run := range a.Runs {
				counted[p][i].Rank += run.Offset
			}
		}
		for i := 0; err != nil && i < len(list); i++ {
			list[i].Rank = 0
		}
	}
}

// Package read answers every read of a board: the top, pages, ranks and neighbours.
//
// Start with top.go, which is the main path: the top comes from the cache, or else from the index, which
// fills the cache. The other files are:
//
//   - layers.go stacks the places that a read is tried in: Redis, then memory, then the database.
//   - deep.go, memory.go and database.go read what lies below the top. batch.go lets readers share that.
//   - backfill.go fills a deep cache in the background, and loader.go the boards in memory.
//   - past.go and history.go answer as_of and history.
//   - search.go finds users by name, and leagues.go their leagues. user_entries.go reads many boards for one.
//   - baseline.go has the layers that the parameter source forces.
//   - partitions.go repeats a read in each of a contest's partitions.
package read

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// These limits on concurrent searches leave most connections to ranks and pages.
const maxSearchesOfContest, maxSearches = 2, 4

// A Reader reads boards. All that it keeps in memory can be read again.
type Reader struct {
	store     *store.Store
	router    *partition.Router
	cache     *cache.Cache // nil if there is none
	memory    *memory.Boards
	profiles  *profiles.Profiles
	backfills *Backfiller

	tops     recentTops
	versions store.SharedCalls[versionQuery, cache.Head]
	loads    store.SharedCalls[Query, *top]

	memoryReads atomic.Int64
	layers      map[Source][]layer
	fromPast    layer
	deepBatches batcher
	pasts       *pasts
	seats       seatBatches
	windows     store.SharedCalls[windowQuery, *Page] // of contests with partitions

	searches    *limit.Gate
	directories *directories
}

// New returns a Reader. The cache may be nil.
func New(
	s *store.Store, router *partition.Router, c *cache.Cache, m *memory.Boards, p *profiles.Profiles, b *Backfiller,
) *Reader {
	r := &Reader{
		store: s, router: router, cache: c, memory: m, profiles: p, backfills: b,
		tops: newRecentTops(), pasts: newPasts(),
		deepBatches: batcher{profiles: p, maxLookups: maxDeepLookups},
		searches:    limit.NewGate(maxSearchesOfContest, maxSearches), directories: newDirectories(),
	}
	r.layers, r.fromPast = r.stackLayers(), newDatabase(p, r.withPast).read
	return r
}

// A Query says which board to read, and how.
type Query struct {
	ContestID string
	ranking.Filter
	LeagueOf string // a user, whose league [Reader.Routed] puts in the filter
	Trusted  bool   // the reader may see all of the contest, a freeze notwithstanding
	Invited  bool   // the reader may see of a private contest what the public would of a public one
	Tasks    bool   // with each entry's cells
	Fresh    bool   // compare the cache with the database first
	Source   Source

	Metadata bool // with the metadata of each entry's score
	// IsPast asks for the standing from the scores before AsOf.
	IsPast bool
	AsOf   ranking.Instant

	partitions ranking.Partitions // as [Reader.Routed] takes them to be
}

// Read returns a selection from a board.
func (r *Reader) Read(ctx context.Context, q Query, selection ranking.Selection) (page *Page, err error) {
	err = r.Routed(ctx, q, func(q Query) (err error) {
		if p, isInOne := q.leaguePartition(); isInOne {
			page, err = r.readOne(ctx, q.OfPartition(p), selection)
		} else if q.partitions.Several() {
			page, err = r.readSeveral(ctx, q, selection)
		} else {
			page, err = r.readOne(ctx, q, selection)
		}
		return err
	})
	return page, err
}

// wantsDetails reports whether entries need more than a ZSet has of them.
func (q Query) wantsDetails() bool { return q.Tasks || q.Metadata }

// periodName turns "week" into the week that it stood for, and leaves "all".
func (q Query) periodName(b ranking.Board) string { return cmp.Or(b.Period, q.Period) }

// checkPartition returns an error if a query was routed wrongly, or its reader may not read the contest.
func (q Query) checkPartition(p *ranking.Partition) error {
	if err := partition.CheckRoute(p, q.partitions); err != nil {
		return err
	}
	return p.CheckAccess(q.Trusted || q.Invited)
}

// chooseBoard returns the board that a query means under a contest's settings.
func (r *Reader) chooseBoard(q Query, p *ranking.Partition) (ranking.Board, error) {
	if err := q.checkPartition(p); err != nil {
		return ranking.Board{}, err
	}
	return p.Board(q.Filter, q.Trusted, r.store.Now())
}

// stillChooses reports whether settings that were read after a board was chosen
// would choose it too. A freeze in between, for one, changes the public's board.
func (r *Reader) stillChooses(q Query, p *ranking.Partition, chosen ranking.Board) bool {
	board, err := r.chooseBoard(q, p)
	return err == nil && board == chosen
}

// WithBoard calls fn with a board in one snapshot of the database. The settings
// that choose the board are from that snapshot too.
func (r *Reader) WithBoard(
	ctx context.Context, q Query, timeout time.Duration, fn func(*repository.Standing) error,
) error {
	return r.store.Read(ctx, q.ContestID, timeout, r.onBoard(q, fn))
}

// A Standing is a board at one moment, now or in the past, with all that a reply may show of it.
type Standing interface {
	ranking.Standing
	Subject() (*ranking.Partition, ranking.Board)
	// CellsUpTo returns the users' cells by task, or [repository.ErrTooManyCells].
	CellsUpTo(userIDs []string, limit int) (map[string]map[string]ranking.Cell, error)
	TaskTotals() (map[string]ranking.TaskTotal, error)
	Metadata(entries []ranking.Entry) (map[int64]ranking.Metadata, error)
}

// WithStanding is [Reader.WithBoard] for a query that may be of the past.
func (r *Reader) WithStanding(ctx context.Context, q Query, timeout time.Duration, fn func(Standing) error) error {
	if q.IsPast {
		return r.withPast(ctx, q, fn)
	}
	return r.WithBoard(ctx, q, timeout, func(st *repository.Standing) error { return fn(st) })
}

// Tasks are those that a reader may see, with their totals on one board.
type Tasks struct {
	Contest  *ranking.Partition
	Declared []ranking.Task
	Totals   map[string]ranking.TaskTotal
}

// Tasks sums up the tasks that a contest declares.
func (r *Reader) Tasks(ctx context.Context, q Query) (tasks Tasks, err error) {
	err = r.Routed(ctx, q, func(q Query) error {
		return r.WithStanding(ctx, q, store.ReadTimeout, func(st Standing) error {
			tasks.Contest, _ = st.Subject()
			if q.partitions.Several() {
				return ranking.NotWithPartitions("the list of tasks")
			}
			tasks.Declared = tasks.Contest.ShownTasks(q.Trusted, r.store.Now()).All()
			tasks.Totals, err = st.TaskTotals()
			return err
		})
	})
	return tasks, err
}

func (r *Reader) onBoard(q Query, fn func(*repository.Standing) error) func(*repository.Snapshot) error {
	return func(snapshot *repository.Snapshot) error {
		board, err := r.chooseBoard(q, snapshot.Partition)
		if err != nil {
			return err
		}
		standing, err := snapshot.Standing(board)
		if err != nil {
			return err
		}
		return fn(standing)
	}
}

package read

import (
	"context"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// maxSmallBoard is the largest board whose names are all searched.
	maxSmallBoard = 10_000
	// maxSearchedEntrants is how many entrants of a larger one are searched for names of their own.
	maxSearchedEntrants = 100_000
	// directoryLifetime keeps a change of name within the 2 s in which it must show.
	directoryLifetime = time.Second
	// maxDirectoryBytes bounds all directories together. One of the most entrants takes about 10 MB.
	maxDirectoryBytes = 24 << 20
)

// A directory holds names that have no index, ready to be searched. It has either a whole small board by
// rank, or a contest's named entrants. All the searches within its lifetime share it.
type directory struct {
	users []namedUser
	isCut bool
}

type namedUser struct{ id, foldedName string }

// size estimates the bytes of memory that the directory and its entry in the cache hold.
func (d *directory) size() int {
	const entryBytes, userBytes = 512, 64
	size := entryBytes
	for _, user := range d.users {
		size += userBytes + len(user.id) + len(user.foldedName)
	}
	return size
}

// A directoryID has only the contest's id if the directory is of its entrants.
type directoryID struct {
	boardID
	version ranking.Version
	isPast  bool
	asOf    ranking.Instant
}

type directories struct {
	recent limit.Cache[directoryID, *directory]
	loads  store.SharedCalls[directoryID, *directory]
}

func newDirectories() *directories {
	return &directories{recent: otter.Must(&otter.Options[directoryID, *directory]{
		MaximumWeight:    maxDirectoryBytes,
		Weigher:          func(_ directoryID, d *directory) uint32 { return uint32(d.size()) },
		ExpiryCalculator: otter.ExpiryWriting[directoryID, *directory](directoryLifetime),
	})}
}

func (r *Reader) directory(
	ctx context.Context, q Query, p *ranking.Partition, b ranking.Board, isSmall bool,
) (*directory, error) {
	id := directoryID{boardID: boardID{partitionID: p.ID}}
	load := r.loadEntrants
	if isSmall {
		id = directoryID{boardID{p.ID, b}, p.Version, q.IsPast, q.AsOf}
		load = r.loadSmallBoard
	}
	return r.directories.loads.Do(ctx, id, func(ctx context.Context) (*directory, error) {
		if d, ok := r.directories.recent.GetIfPresent(id); ok {
			return d, nil
		}
		d, err := load(ctx, q)
		if err == nil {
			r.directories.recent.Set(id, d)
		}
		return d, err
	})
}

func (r *Reader) loadSmallBoard(ctx context.Context, q Query) (*directory, error) {
	const profilesOfQuery = 2000
	rs := r.listRounds(q)
	board, _, err := rs.run(ctx, ranking.Window{Limit: maxSmallBoard})
	if err != nil {
		return nil, err
	}
	p, _ := rs.Subject()
	d := &directory{isCut: board.More}
	for _, e := range board.Entries {
		d.users = append(d.users, namedUser{id: e.UserID})
	}
	for users := range slices.Chunk(d.users, profilesOfQuery) {
		userIDs := make([]string, len(users))
		for i, user := range users {
			userIDs[i] = user.id
		}
		byUser, err := r.profiles.Uncached(ctx, p, userIDs)
		if err != nil {
			return nil, err
		}
		for i, id := range userIDs {
			users[i].foldedName = foldedName(id, byUser[id])
		}
	}
	return d, nil
}

// listRounds returns rounds that read a long list of bare entries.
func (r *Reader) listRounds(q Query) *rounds {
	q.Source = forLists
	q.Tasks = false
	q.Metadata = false
	return r.newRounds(q)
}

func (r *Reader) loadEntrants(ctx context.Context, q Query) (*directory, error) {
	lists := make([][]ranking.Record, q.partitions.Count())
	limit := maxSearchedEntrants / q.partitions.Count()
	_, err := r.onEachPartition(ctx, q, func(p int, st *repository.Standing) (err error) {
		lists[p], err = st.Entrants("", limit)
		return err
	})
	d := new(directory)
	for _, entrants := range lists {
		d.isCut = d.isCut || len(entrants) == limit
		for _, e := range entrants {
			if e.Name != "" && !e.Hidden {
				d.users = append(d.users, namedUser{e.UserID, ranking.FoldName(e.Name)})
			}
		}
	}
	return d, err
}

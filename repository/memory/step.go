package memory

import (
	"errors"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A board is filled, and later catches up, in steps of one short snapshot each. A step reads again the
// users who have had events since the step before, and then the next rows that are yet to be copied.
// So once the last row is copied and no event is left, the board is that of the last snapshot.

const (
	// These keep a step to some milliseconds, and its results within the limits of Vitess.
	rowsPerStep, eventsPerStep = 4000, 2000
	// maxLag is how many more events than it has entries a board may be behind. Beyond that,
	// it is less work to copy it again.
	maxLag = 10 * eventsPerStep
)

// A Source is a board and its partition's log, in one snapshot of the database.
type Source interface {
	Partition() *ranking.Partition
	Total() (int64, error)
	// Follow moves a trail on by up to so many events, and returns the users whom they may have moved.
	Follow(t ranking.Trail, events int64) (next ranking.Trail, userIDs []string, err error)
	// RowsOf returns a row for each of the users.
	RowsOf(userIDs []string) ([]Row, error)
	// RowsAfter lists the board in an order of its own choice. The zero Row comes before all.
	RowsAfter(last Row, limit int) ([]Row, error)
}

// Snapshots calls fn with a snapshot of a board, which it takes after its own call began.
type Snapshots func(id ID, fn func(Source) error) error

// errMiscounted keeps a damaged board out of memory, where a rebuild could not check it.
var errMiscounted = errors.New("the board's count does not match its entries")

// Load takes the next step for a board from [Boards.Wanted], and returns the users that it has
// newly copied. If the board needs more steps, it goes to the back of that queue.
func (b *Board) Load(read Snapshots) (copied []Row, err error) {
	b.stepping.Lock()
	defer b.stepping.Unlock()
	b.isQueued.Store(false)
	if b.boards.Get(b.ID) != b {
		return nil, nil
	}
	copied, err = b.step(read)
	if err == nil && !b.viewIf(b.isExact, func(*ranking.Partition, *Entries) {}) {
		b.boards.enqueue(b)
	}
	return copied, err
}

// step needs the mutex stepping. It drops a board that can no longer become exact.
func (b *Board) step(read Snapshots) (copied []Row, err error) {
	began, number := time.Now(), b.stepsBegun.Add(1)
	var next progress
	var held int64
	b.change(func() { next, held, b.isStepping = b.progress, b.entries.Total(), true })
	isFilling := !next.isFilled
	defer b.change(b.applyWaiting)

	var changed []Row
	err = read(b.ID, func(s Source) (err error) {
		if changed, err = next.follow(s, held); err == nil && isFilling {
			copied, err = next.copy(s)
		}
		return err
	})
	if err == nil {
		b.change(func() {
			if b.store(next, append(changed, copied...)); !b.isExact() {
				return
			}
			if isFilling && b.entries.Total() != b.total {
				b.isWhole, err = false, errMiscounted
				return
			}
			b.exactStep, b.isFilled = number, true
		})
	}
	if isFilling {
		b.fillTime.Add(int64(time.Since(began)))
	}
	if errors.Is(err, ranking.ErrTrailLost) || ranking.IsNoContest(err) || err != nil && isFilling {
		b.boards.drop(b)
	}
	return copied, err
}

func (b *Board) applyWaiting() {
	b.isStepping = false
	for _, c := range b.waiting {
		b.apply(c)
	}
	b.waiting = nil
}

// follow reads the users of the next events.
func (p *progress) follow(s Source, held int64) ([]Row, error) {
	before := p.partition
	p.partition = s.Partition()
	if before == nil {
		return nil, nil
	}
	trail := ranking.Trail{Mark: before.Mark, Behind: p.behind}
	if trail.Lag(p.partition) > held+maxLag {
		return nil, ranking.ErrTrailLost
	}
	trail, userIDs, err := s.Follow(trail, eventsPerStep)
	if err != nil {
		return nil, err
	}
	p.behind = trail.Behind
	return s.RowsOf(userIDs)
}

// copy reads the next rows, if any are left.
func (p *progress) copy(s Source) (rows []Row, err error) {
	if p.total, err = s.Total(); err != nil || p.isWhole {
		return nil, err
	}
	rows, err = s.RowsAfter(p.last, rowsPerStep)
	if p.isWhole = len(rows) < rowsPerStep; p.isWhole {
		p.last = Row{}
	} else {
		p.last = rows[len(rows)-1]
	}
	return rows, err
}

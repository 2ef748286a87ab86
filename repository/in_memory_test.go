package repository

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
)

var overall = memory.ID{PartitionID: "c"}

// A holder is an instance whose boards in memory are loaded by the test, a step at a time.
type holder struct {
	*DB
	t *testing.T
	// inSnapshot runs once, in the next step, after its snapshot was taken.
	inSnapshot func()
	snapshots  int
}

func hold(t *testing.T, db *DB, budget int64) *holder {
	db.Memory = memory.New(budget)
	return &holder{DB: db, t: t}
}

func (h *holder) read(id memory.ID, fn func(memory.Source) error) error {
	h.snapshots++
	return h.Read(h.t.Context(), id.PartitionID, func(s *Snapshot) error {
		if meanwhile := h.inSnapshot; meanwhile != nil {
			h.inSnapshot = nil
			meanwhile()
		}
		return fn(s.MemorySource(id.Board))
	})
}

// step reports whether any board was waiting for one.
func (h *holder) step() bool {
	select {
	case b := <-h.Memory.Wanted():
		_, _ = b.Load(h.read)
		return true
	default:
		return false
	}
}

func (h *holder) want(id memory.ID) {
	h.Memory.Want(id, h.version(), 1, 1)
}

func (h *holder) fill(id memory.ID) {
	for h.want(id); h.step(); {
	}
}

func (h *holder) version() ranking.Version {
	p, err := h.Partition(h.t.Context(), "c")
	require.NoError(h.t, err)
	return p.Version
}

// serves reports whether memory answers for a board, and checks that it then has exactly the stored rows.
func (h *holder) serves(id memory.ID) bool {
	held := h.Memory.Get(id)
	return held != nil && held.AtOrAfter(h.version(), h.read, func(_ *ranking.Partition, e *memory.Entries) {
		require.NoError(h.t, h.Read(h.t.Context(), "c", func(s *Snapshot) error {
			stored, err := s.MemorySource(id.Board).RowsAfter(memory.Row{}, 1_000_000)
			require.EqualValues(h.t, len(stored), e.Total())
			for _, row := range stored {
				if tally, _ := e.Tally(row.UserID); tally != row.Tally {
					require.Equal(h.t, row.Tally, tally, row.UserID)
				}
			}
			return err
		}))
	})
}

// batch commits a fold as the write queue does, and alone.
func batch(t *testing.T, db *DB, id string, fold func(*Tx) error) error {
	share := func(tx *Tx) error { return db.CommitTogether(t.Context(), []*Tx{tx})[0] }
	_, err := db.WriteBatch(t.Context(), id, Batch{Fold: fold, Share: share})
	return err
}

func TestBatchesFromMemoryAgreeWithAModel(t *testing.T) {
	const users = 40
	eachDB(t, func(t *testing.T, db *DB) {
		db.Shape = tiny
		h, other, random := hold(t, db, 1<<20), twin(db), rand.New(rand.NewPCG(3, 29))
		scores, seq, fromMemory := map[string]int64{}, int64(0), 0
		write := func(through *DB) {
			var drafts []ranking.Draft
			for _, user := range random.Perm(users)[:1+random.IntN(6)] {
				seq++
				drafts = append(drafts, scoreDraft(user, 10_000*random.Int64N(50)+seq)) // No two are equal.
				scores[fmt.Sprint("u", user)] = drafts[len(drafts)-1].Score.Units
			}
			through.cares.Invalidate("c")
			var counts []int64
			require.NoError(t, batch(t, through, "c", func(tx *Tx) error {
				if tx.inMemory(ranking.Overall, func(*memory.Entries) {}) {
					fromMemory++
				}
				if err := fold(tx, drafts); err != nil {
					return err
				}
				st, err := tx.Standing(ranking.Overall)
				if err == nil {
					counts, err = st.CountBefore([]ranking.Key{{Score: drafts[0].Score.Units}})
				}
				return err
			}))
			var better int64
			for _, score := range scores {
				if score > drafts[0].Score.Units {
					better++
				}
			}
			require.Equal(t, []int64{better}, counts)
		}
		served := 0
		for range 300 {
			switch n := random.IntN(20); {
			case n < 2:
				write(other)
			case n == 2:
				user, through := fmt.Sprint("u", random.IntN(users)), []*DB{db, other}[random.IntN(2)]
				_, err := through.Write(t.Context(), "c", func(tx *Tx) error { return tx.Erase(user) })
				require.NoError(t, err)
				delete(scores, user)
			case n < 5:
				h.inSnapshot = func() { write([]*DB{db, other}[random.IntN(2)]) }
				h.step()
				h.inSnapshot = nil
			case n < 8:
				h.step()
			case n < 12 && h.serves(overall):
				served++
			default:
				write(db)
			}
		}
		require.Greater(t, min(served, fromMemory/2), 15, "memory must take part")
		checkAgainstSortedSlice(t, db)
	})
}

func TestALargeBoardIsFilledInStepsUnderWrites(t *testing.T) {
	const users = 9000
	eachDB(t, func(t *testing.T, db *DB) {
		week := memory.ID{PartitionID: "c", Board: ranking.Board{Period: "1970-W01"}}
		_, err := db.Write(t.Context(), "c", func(tx *Tx) error {
			tx.Partition.Periods = []ranking.PeriodKind{ranking.Weekly}
			return nil
		})
		require.NoError(t, err)
		load(t, db, users, func(n int) int64 { return int64(n % 100) })
		h, other, random := hold(t, db, 10<<20), twin(db), rand.New(rand.NewPCG(4, 29))
		scoreSome := func(through *DB, count int) {
			drafts := []ranking.Draft{{Kind: ranking.KindRemove, UserID: fmt.Sprint("u", random.IntN(users))}}
			for range count {
				drafts = append(drafts, scoreDraft(random.IntN(users+500), random.Int64N(100)))
			}
			require.NoError(t, submit(t, through, drafts))
		}
		h.want(overall)
		h.want(week)
		require.False(t, h.serves(overall), "a board that is being filled")
		for more := true; more; more = h.step() {
			scoreSome(other, 50)
			h.inSnapshot = func() { scoreSome(db, 50) }
		}
		h.inSnapshot = nil
		require.GreaterOrEqual(t, h.snapshots, 6)
		require.True(t, h.serves(overall) && h.serves(week))

		before := h.snapshots
		scoreSome(db, 50)
		require.True(t, h.serves(overall) && h.serves(week))
		require.Equal(t, before, h.snapshots, "an instance's own commit needs no catching up")

		scoreSome(other, 4500)
		require.False(t, h.serves(overall), "a reader does not wait for more than one step")
		h.fill(overall)
		require.True(t, h.serves(overall))
	})
}

func TestABoardThatOutgrowsTheBudgetIsDropped(t *testing.T) {
	db := newSQLite(t)
	load(t, db, 500, func(n int) int64 { return int64(n) })
	h := hold(t, db, 100_000)
	h.fill(overall)
	require.True(t, h.serves(overall))
	load(t, db, 2000, func(n int) int64 { return int64(n) })
	require.Equal(t, memory.Usage{}, db.Memory.Usage())
	h.fill(overall)
	require.Nil(t, db.Memory.Get(overall), "it is not copied again at once")
}

func TestABoardWhoseCountIsWrongIsNotHeld(t *testing.T) {
	db := newSQLite(t)
	load(t, db, 20, func(n int) int64 { return int64(n) })
	require.NoError(t, db.writes.Exec("DELETE FROM scores WHERE user_id = 'u3'").Error)
	h := hold(t, db, 100_000)
	h.fill(overall)
	require.Nil(t, db.Memory.Get(overall))
}

package ranges

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// tiny makes a tree of several levels out of a few hundred keys.
var tiny = Shape{Entries: 4, Fanout: 4}

// A board is a sorted slice of keys, which is both the [Store] and the model,
// and the ranges that have been stored for it.
type board struct {
	keys   []ranking.Key
	rows   map[ID]Range
	root   Range
	height int
}

func (s Span) holds(k ranking.Key) bool { return s.From.Compare(k) <= 0 && k.Compare(s.To) < 0 }

func (b *board) Ranges(level int, span Span) (list []Range, _ error) {
	for id, r := range b.rows {
		if id.Level == level && span.holds(id.First) {
			list = append(list, r)
		}
	}
	slices.SortFunc(list, func(x, y Range) int { return x.First.Compare(y.First) })
	return list, nil
}

func (b *board) Keys(span Span, limit int) ([]ranking.Key, error) {
	keys := b.keys[b.position(span.From):b.position(span.To)]
	return keys[:min(limit, len(keys))], nil
}

func (b *board) position(k ranking.Key) int {
	i, _ := slices.BinarySearchFunc(b.keys, k, ranking.Key.Compare)
	return i
}

func (b *board) open(memory Memory) *Tree {
	return &Tree{Height: b.height, Root: b.root, Shape: tiny, Store: b, Memo: memory.Of("c", "b")}
}

// save stores what the repository does, which for a range of level 0 is only its first key.
func (b *board) save(tree *Tree, edits Edits) {
	b.root, b.height = tree.Root, tree.Height
	for id, r := range edits {
		switch {
		case r == nil:
			delete(b.rows, id)
		case id.Level == 0:
			b.rows[id] = Range{First: id.First}
		default:
			b.rows[id] = *r
		}
	}
	if b.root.Count == 0 {
		b.root, b.height, b.rows = Range{}, 0, map[ID]Range{}
	}
	tree.Memo.Publish()
}

// update returns the board after one transaction, and leaves b as it was.
func (b *board) update(t *testing.T, memory Memory, removed, added []ranking.Key) *board {
	next := &board{keys: slices.Concat(b.keys, added), rows: maps.Clone(b.rows), root: b.root, height: b.height}
	next.keys = slices.DeleteFunc(next.keys, func(k ranking.Key) bool { return slices.Contains(removed, k) })
	slices.SortFunc(next.keys, ranking.Key.Compare)
	tree := next.open(memory)
	edits, err := tree.Update(ranking.BoardChange{Removed: entriesOf(removed), Added: entriesOf(added)})
	require.NoError(t, err)
	next.save(tree, edits)
	return next
}

func entriesOf(keys []ranking.Key) (entries []ranking.Entry) {
	for _, k := range keys {
		entries = append(entries, ranking.Entry{Key: k})
	}
	return entries
}

// check asks for every key and every position, and bounds the size and the number of ranges.
func (b *board) check(t *testing.T, memory Memory) {
	tree := b.open(memory)
	require.EqualValues(t, len(b.keys), tree.Root.Count)
	for i, k := range b.keys {
		byKey, err := tree.Locate(k)
		require.NoError(t, err)
		byPosition, err := tree.At(int64(i))
		require.NoError(t, err)
		start := b.position(byKey.First)
		if byKey != byPosition || byKey.Before != int64(start) || start > i || int64(i-start) >= tiny.Entries {
			t.Fatalf("entry %d: Locate gave %+v and At %+v; that range starts at entry %d", i, byKey, byPosition, start)
		}
	}
	for id, r := range b.rows {
		require.Less(t, id.Level, b.height, "a row is left above the root")
		require.LessOrEqual(t, r.Count, tiny.capacity(id.Level))
	}
	require.LessOrEqual(t, len(b.rows), len(b.keys)+2*b.height, "small ranges must merge")
}

// recount runs a whole audit in small steps, and returns the faults. With repair it stores the edits.
func (b *board) recount(t *testing.T, repair bool) (faults []string) {
	for from := Everything.From; from != Everything.To; {
		tree := b.open(Memory{})
		step, err := tree.Recount(from, 8)
		require.NoError(t, err)
		faults = append(faults, step.Faults...)
		if repair && len(step.Faults) > 0 {
			require.Less(t, len(faults), 100, "the repair does not converge")
			b.save(tree, step.Edits)
			continue
		}
		from = step.Next
	}
	return faults
}

func TestTheTreeAgreesWithASortedSlice(t *testing.T) {
	for name, score := range map[string]func(random *rand.Rand, seq int64) int64{
		"tied":    func(*rand.Rand, int64) int64 { return 7 },
		"rising":  func(_ *rand.Rand, seq int64) int64 { return seq },
		"falling": func(_ *rand.Rand, seq int64) int64 { return -seq },
		"random":  func(random *rand.Rand, _ int64) int64 { return random.Int64N(50) },
	} {
		for seed := range uint64(3) {
			t.Run(fmt.Sprintf("%s/seed=%d", name, seed), func(t *testing.T) {
				growAndEmpty(t, rand.New(rand.NewPCG(seed, 13)), score)
			})
		}
	}
}

// growAndEmpty writes through two instances, each of which has its own memory
// and is never told of the other's writes.
func growAndEmpty(t *testing.T, random *rand.Rand, score func(*rand.Rand, int64) int64) {
	const peak = 300
	instances := []Memory{NewMemory(), NewMemory()}
	b, seq, tallest := &board{rows: map[ID]Range{}}, int64(0), 0
	for growing := true; growing || len(b.keys) > 0; growing = growing && len(b.keys) < peak {
		size := 1 + random.IntN([]int{3, 20, 60}[random.IntN(3)])
		joining, leaving := size, size/3
		if !growing {
			joining, leaving = leaving, joining
		}
		var removed, added []ranking.Key
		for _, i := range random.Perm(len(b.keys))[:min(leaving, len(b.keys))] {
			removed = append(removed, b.keys[i])
		}
		for range joining {
			seq++
			added = append(added, ranking.Key{Score: score(random, seq), Seq: seq})
		}
		before := b
		b = b.update(t, instances[random.IntN(2)], removed, added)
		before.check(t, instances[random.IntN(2)]) // as a reader with an older snapshot does
		b.check(t, instances[random.IntN(2)])
		require.Empty(t, b.recount(t, false))
		tallest = max(tallest, b.height)
	}
	require.GreaterOrEqual(t, tallest, 4)
}

func TestARecountFindsAndRepairsDamage(t *testing.T) {
	second := func(b *board, level int) ID {
		list, _ := b.Ranges(level, Everything)
		return ID{level, list[1].First}
	}
	for name, damage := range map[string]func(*board){
		"a wrong total":  func(b *board) { b.root.Count++ },
		"a lost entry":   func(b *board) { b.keys = slices.Delete(b.keys, 90, 91) },
		"a lost leaf":    func(b *board) { delete(b.rows, second(b, 0)) },
		"a lost parent":  func(b *board) { delete(b.rows, second(b, 1)) },
		"a blank parent": func(b *board) { b.rows[second(b, 1)] = Range{First: second(b, 1).First} },
	} {
		t.Run(name, func(t *testing.T) {
			keys := make([]ranking.Key, 200)
			for i := range keys {
				keys[i] = ranking.Key{Score: int64(i % 9), Seq: int64(i + 1)}
			}
			b := (&board{rows: map[ID]Range{}}).update(t, Memory{}, nil, keys)
			damage(b)
			require.NotEmpty(t, b.recount(t, true))
			require.Empty(t, b.recount(t, false))
			b.check(t, Memory{})
		})
	}
}

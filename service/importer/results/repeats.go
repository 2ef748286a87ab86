package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"

	"github.com/leaderboard-dev/leaderboard/internal/scratch"
)

// Repeats finds the lines that have an earlier line's key with another value.
// It keeps only hashes, in temporary files. The zero value is ready to use.
type Repeats struct {
	notes scratch.Notes
}

// Add notes a line. Lines must come in order.
func (r *Repeats) Add(line int, key, value string) error {
	hash := sha256.Sum256([]byte(value))
	return r.notes.Add(key, int64(line), int64(binary.BigEndian.Uint64(hash[:])))
}

// Find reports each such line, in no order, with the first that had its key.
func (r *Repeats) Find(report func(line, first int)) error {
	for share := range scratch.Shares {
		firsts := map[scratch.Key]scratch.Note{}
		err := r.notes.Each(share, func(n scratch.Note) {
			if first, seen := firsts[n.Key]; !seen {
				firsts[n.Key] = n
			} else if first.Value != n.Value {
				report(int(n.Place), int(first.Place))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Count returns the number of different keys, and the fewest and the most times
// that any one of them was added.
func (r *Repeats) Count() (keys, fewest, most int, err error) {
	for share := range scratch.Shares {
		times := map[scratch.Key]int{}
		if err := r.notes.Each(share, func(n scratch.Note) { times[n.Key]++ }); err != nil {
			return 0, 0, 0, err
		}
		for _, n := range times {
			keys++
			fewest = min(cmp.Or(fewest, n), n)
			most = max(most, n)
		}
	}
	return keys, fewest, most, nil
}

// Close deletes the notes.
func (r *Repeats) Close() error { return r.notes.Close() }

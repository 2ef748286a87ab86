package results

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"

	"github.com/leaderboard-dev/leaderboard/service/scratch"
)

// Repeats finds the lines that have an earlier line's key with another value.
// It partitions the lines into temporary files by key, so that only one file's
// keys are in memory at a time. The zero value is ready to use.
type Repeats struct {
	shares [128]share
}

type share struct {
	file  *scratch.File
	notes *bufio.Writer
}

// A note is 16 bytes of a hash of the key, 8 of one of the value, and the line.
type note [32]byte

func (n *note) key() [16]byte  { return [16]byte(n[:16]) }
func (n *note) value() [8]byte { return [8]byte(n[16:24]) }
func (n *note) line() int      { return int(binary.BigEndian.Uint64(n[24:])) }

// Add notes a line. Lines must come in order.
func (r *Repeats) Add(line int, key, value string) (err error) {
	var n note
	keyHash, valueHash := sha256.Sum256([]byte(key)), sha256.Sum256([]byte(value))
	copy(n[:16], keyHash[:])
	copy(n[16:24], valueHash[:])
	binary.BigEndian.PutUint64(n[24:], uint64(line))
	s := &r.shares[int(n[0])%len(r.shares)]
	if s.file == nil {
		if s.file, err = scratch.New(); err != nil {
			return err
		}
		s.notes = bufio.NewWriter(s.file)
	}
	_, err = s.notes.Write(n[:])
	return err
}

// Find reports each such line, in no order, with the first that had its key.
func (r *Repeats) Find(report func(line, first int)) error {
	for _, s := range r.shares {
		firsts := map[[16]byte]note{}
		err := s.each(func(n note) {
			if first, seen := firsts[n.key()]; !seen {
				firsts[n.key()] = n
			} else if first.value() != n.value() {
				report(n.line(), first.line())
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
	for _, s := range r.shares {
		times := map[[16]byte]int{}
		if err := s.each(func(n note) { times[n.key()]++ }); err != nil {
			return 0, 0, 0, err
		}
		for _, n := range times {
			keys, fewest, most = keys+1, min(cmp.Or(fewest, n), n), max(most, n)
		}
	}
	return keys, fewest, most, nil
}

func (s share) each(visit func(note)) error {
	if s.file == nil {
		return nil
	}
	if err := s.notes.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	var n note
	for notes := bufio.NewReader(s.file); ; {
		if _, err := io.ReadFull(notes, n[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(n)
	}
}

// Close deletes the notes.
func (r *Repeats) Close() (err error) {
	for _, s := range r.shares {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

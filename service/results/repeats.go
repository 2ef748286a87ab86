package results

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Content spells out what a row counts for, the same however it was saved.
// Event ids are derived from it, so a change makes old imports count again.
func (r Row) Content() []byte {
	d := &r.Draft
	return fmt.Appendf(nil, "%q %q %q %q %s %d %t %d\n", d.EventID, d.TargetID, d.UserID, d.Task, d.Score, d.Penalty, d.AtGiven, d.At)
}

// maxIDsInMemory is about how many event ids Repeats compares at a time.
const maxIDsInMemory = 100_000

// Repeats finds the rows that use an earlier row's event id for other content.
// It notes every id on disk, and compares one share of them at a time. The
// zero value is ready to use.
type Repeats struct {
	file  *Scratch
	notes *bufio.Writer
	count uint64
}

// A note is an event key, 8 bytes of a hash of the content, and the line.
type note [32]byte

func (n *note) key() ranking.EventKey { return ranking.EventKey(n[:16]) }
func (n *note) content() uint64       { return binary.BigEndian.Uint64(n[16:]) }
func (n *note) line() int             { return int(binary.BigEndian.Uint64(n[24:])) }

// Add notes a row that has an event id.
func (r *Repeats) Add(row Row) (err error) {
	if r.file == nil {
		if r.file, err = NewScratch(); err != nil {
			return err
		}
		r.notes = bufio.NewWriter(r.file)
	}
	var n note
	key, content := ranking.KeyOfEvent(row.Draft.EventID), sha256.Sum256(row.Content())
	copy(n[:16], key[:])
	copy(n[16:24], content[:])
	binary.BigEndian.PutUint64(n[24:], uint64(row.Line))
	r.count++
	_, err = r.notes.Write(n[:])
	return err
}

// Find reports each such row, in no order.
func (r *Repeats) Find(report func(LineError)) error {
	if r.file == nil {
		return nil
	}
	if err := r.notes.Flush(); err != nil {
		return err
	}
	shares, firsts := r.count/maxIDsInMemory+1, map[ranking.EventKey]note{}
	for share := range shares {
		clear(firsts)
		var n note
		notes := bufio.NewReader(io.NewSectionReader(r.file, 0, int64(r.count)*int64(len(n))))
		for range r.count {
			if _, err := io.ReadFull(notes, n[:]); err != nil {
				return err
			}
			if binary.BigEndian.Uint64(n[:])%shares != share {
				continue
			}
			if first, seen := firsts[n.key()]; !seen {
				firsts[n.key()] = n
			} else if first.content() != n.content() {
				report(LineError{n.line(), fmt.Errorf("has the event_id of line %d, with other content", first.line())})
			}
		}
	}
	return nil
}

// Close deletes the notes.
func (r *Repeats) Close() error { return r.file.Close() }

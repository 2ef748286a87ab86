package scratch

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
)

// Shares is the number of files over which [Notes] are spread.
const Shares = 128

// A Key is the hash of a note's key.
type Key [16]byte

// A Note is two numbers under a key.
type Note struct {
	Key          Key
	Place, Value int64
}

const noteBytes = 32

// Notes are kept in temporary files, in shares by key. All the notes of one key are in
// the same share, so a caller that groups or joins them holds only one share in memory
// at a time. The zero value is ready to use.
type Notes struct {
	files   [Shares]*File
	writers [Shares]*bufio.Writer
}

// Add makes a note. None may be added once any have been read.
func (n *Notes) Add(key string, place, value int64) (err error) {
	note := sha256.Sum256([]byte(key))
	binary.BigEndian.PutUint64(note[16:], uint64(place))
	binary.BigEndian.PutUint64(note[24:], uint64(value))
	share := int(note[0]) % Shares
	if n.files[share] == nil {
		if n.files[share], err = New(); err != nil {
			return err
		}
		n.writers[share] = bufio.NewWriter(n.files[share])
	}
	_, err = n.writers[share].Write(note[:])
	return err
}

// Each visits the notes of one share, in the order in which they were added.
func (n *Notes) Each(share int, visit func(Note)) error {
	file := n.files[share]
	if file == nil {
		return nil
	}
	if err := n.writers[share].Flush(); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	var note [noteBytes]byte
	for reader := bufio.NewReader(file); ; {
		if _, err := io.ReadFull(reader, note[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(Note{
			Key:   Key(note[:16]),
			Place: int64(binary.BigEndian.Uint64(note[16:])),
			Value: int64(binary.BigEndian.Uint64(note[24:])),
		})
	}
}

// Close deletes the notes.
func (n *Notes) Close() (err error) {
	for _, file := range n.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

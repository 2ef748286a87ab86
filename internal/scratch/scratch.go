// Package scratch makes temporary files for what must not be held in memory.
package scratch

import "os"

// A File is deleted when it is closed.
type File struct {
	*os.File
	deleted bool
}

// New creates a temporary file. If the system allows it, the file is unlinked at once, so that
// even a killed process leaves nothing behind.
func New() (*File, error) {
	file, err := os.CreateTemp("", "leaderboard-")
	if err != nil {
		return nil, err
	}
	return &File{File: file, deleted: os.Remove(file.Name()) == nil}, nil
}

// Close closes and deletes the file. It does nothing if f is nil.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	if !f.deleted {
		defer os.Remove(f.Name())
	}
	return f.File.Close()
}

package results

import "os"

// A Scratch is a temporary file that is deleted when it is closed.
type Scratch struct {
	*os.File
	deleted bool
}

// NewScratch creates one. Where an open file can be deleted it is at once, so
// that even a killed import leaves nothing behind.
func NewScratch() (*Scratch, error) {
	file, err := os.CreateTemp("", "leaderboard-import-")
	if err != nil {
		return nil, err
	}
	return &Scratch{File: file, deleted: os.Remove(file.Name()) == nil}, nil
}

// Close does nothing for nil.
func (s *Scratch) Close() error {
	if s == nil {
		return nil
	}
	if !s.deleted {
		defer os.Remove(s.Name())
	}
	return s.File.Close()
}

package results

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/internal/scratch"
)

// richText is a string, whole or in runs of one font each.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (t richText) String() string { return t.Text + strings.Join(t.Runs, "") }

// sharedStrings are the texts that a workbook's cells refer to by number. With
// an id on each row they grow with the sheet, so they are kept on disk.
type sharedStrings struct {
	texts   *scratch.File // end to end
	offsets *scratch.File // where each text begins, and where the last ends
	count   int64
}

const offsetBytes = 4 // enough for MaxUnzippedBytes

func (s *sharedStrings) load(w *workbook, part string) (err error) {
	if s.texts, err = scratch.New(); err != nil {
		return err
	}
	if s.offsets, err = scratch.New(); err != nil {
		return err
	}
	texts := bufio.NewWriter(s.texts)
	offsets := bufio.NewWriter(s.offsets)
	var end uint32
	writeEnd := func() error { return binary.Write(offsets, binary.BigEndian, end) }
	if err := writeEnd(); err != nil {
		return err
	}
	err = eachElement(w, part, "si", func(text richText) (bool, error) {
		n, err := texts.WriteString(text.String())
		end += uint32(n)
		s.count++
		return true, errors.Join(err, writeEnd())
	})
	return errors.Join(err, texts.Flush(), offsets.Flush())
}

func (s *sharedStrings) at(number string) (string, error) {
	i, err := strconv.ParseInt(number, 10, 64)
	if err != nil || i < 0 || i >= s.count {
		return "", fmt.Errorf("the workbook is damaged: it has no text number %.20q", number)
	}
	var bounds [2 * offsetBytes]byte
	if _, err := s.offsets.ReadAt(bounds[:], i*offsetBytes); err != nil {
		return "", err
	}
	begin := binary.BigEndian.Uint32(bounds[:])
	end := binary.BigEndian.Uint32(bounds[offsetBytes:])
	text := make([]byte, end-begin)
	_, err = s.texts.ReadAt(text, int64(begin))
	return string(text), err
}

func (s *sharedStrings) close() error { return errors.Join(s.texts.Close(), s.offsets.Close()) }

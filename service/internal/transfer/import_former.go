package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

// The first release skipped or misread some rows that are read today, such as a
// golf score of E or a gap to the leader. A file with such a row has another
// digest today, and so other event ids. This file finds the ids that it had, so
// that importing it again still counts each row once.

// formerProbes is how many of a file's first good rows are looked for in the log.
const formerProbes = 1000

// findFormerImport sets formerIDs if the log has the file under other ids than today's.
func (im *Import) findFormerImport(ctx context.Context) error {
	if len(im.logs) == 0 || !im.DerivesIDs {
		return nil
	}
	file, err := im.file.Former()
	if err != nil {
		return unlessRefused(err)
	}
	defer file.Close()
	digest, ordinal := sha256.New(), 0
	var probes []int
	var partitions []int // of the probes
	for row, err := range file.Rows() {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return unlessRefused(err)
		}
		if row.Err != nil {
			continue
		}
		digest.Write([]byte(row.Content()))
		ordinal++
		if len(probes) < formerProbes && row.Draft.EventID == "" && im.fault(row) == nil {
			probes, partitions = append(probes, ordinal), append(partitions, im.partitionOf(row.Draft))
		}
	}
	prefix := prefixOfFile(shortDigest(digest))
	if prefix == im.ids {
		return nil
	}
	ids := make([]scoreID, len(probes))
	for i, ordinal := range probes {
		ids[i] = scoreID{partitions[i], prefix.id(ordinal)}
	}
	logged, err := im.logged(ctx, ids)
	if len(logged) > 0 {
		im.formerIDs = prefix
		im.Warnings = append(im.Warnings, "the contest has these results already, but for some rows that an earlier release skipped or read in another way. Only those rows are added or replaced; if this is another round, give its rows an event_id column")
	}
	return err
}

// unlessRefused drops an error that says that the first release refused the
// file, since the log then has none of its rows.
func unlessRefused(err error) error {
	if _, refused := errors.AsType[*results.LineError](err); refused {
		return nil
	}
	return err
}

// A formerRow is what the first release made of a line. It is zero if that was no score.
type formerRow struct {
	eventID string
	changed bool // the line is read in another way today
}

// formerVoids says by seq which of the logged scores are void, if the file has former ids.
func (im *Import) formerVoids(ctx context.Context, logged map[scoreID]ranking.Event) (map[int64]bool, error) {
	if im.formerIDs == "" {
		return nil, nil
	}
	return im.voids(ctx, slices.Collect(maps.Values(logged)))
}

// asLogged leaves out the metadata of a row that the log has with none. The first release
// passed over that column, and a file that it loaded must still be a duplicate.
func asLogged(d ranking.Draft, logged ranking.Event) ranking.Draft {
	if logged.Kind == ranking.KindScore && logged.Metadata == "" {
		d.Metadata = ""
	}
	return d
}

// formerRows reads the file by the former rules, in step with today's reading.
// A nil one has no rows.
type formerRows struct {
	file    *results.File
	ids     idPrefix
	next    func() (results.Row, error, bool)
	stop    func()
	row     results.Row // the latest
	ordinal int
}

func (im *Import) openFormerRows() (*formerRows, error) {
	if im.formerIDs == "" {
		return nil, nil
	}
	file, err := im.file.Former()
	if err != nil {
		return nil, err
	}
	f := &formerRows{file: file, ids: im.formerIDs}
	f.next, f.stop = iter.Pull2(file.Rows())
	return f, nil
}

// at takes the last row of each line, in order.
func (f *formerRows) at(today results.Row) (formerRow, error) {
	if f == nil {
		return formerRow{}, nil
	}
	for f.row.Line < today.Line {
		row, err, more := f.next()
		if err != nil || !more {
			return formerRow{}, err
		}
		f.row = row
		if row.Err == nil {
			f.ordinal++
		}
	}
	if f.row.Line != today.Line || f.row.Err != nil || f.row.Draft.EventID != "" {
		return formerRow{}, nil
	}
	return formerRow{eventID: f.ids.id(f.ordinal), changed: f.row.Content() != today.Content()}, nil
}

func (f *formerRows) close() {
	if f != nil {
		f.stop()
		f.file.Close()
	}
}

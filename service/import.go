package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"math/big"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

// MaxListedRows is how many bad rows an import lists. It counts them all.
const MaxListedRows = 100

// BadRows are rows of a file, each with what is wrong with it.
type BadRows struct {
	Count  int
	Listed []results.LineError // the first, by line

	lines big.Int // a bit for each that is counted, since a line may have two faults
}

func (b *BadRows) add(bad results.LineError) {
	if b.lines.Bit(bad.Line) == 1 {
		return
	}
	b.lines.SetBit(&b.lines, bad.Line, 1)
	b.Count++
	i, _ := slices.BinarySearchFunc(b.Listed, bad.Line, func(e results.LineError, line int) int { return e.Line - line })
	b.Listed = slices.Insert(b.Listed, i, bad)
	b.Listed = b.Listed[:min(len(b.Listed), MaxListedRows)]
}

// An Import is a results file that has been checked against a contest. A large
// file takes many commits, so "one bad row loads nothing" rests on that check.
type Import struct {
	Rows int // good and bad
	Bad  BadRows
	// Lookalikes are loaded as they are, since ids are compared byte for byte,
	// but may be slips of the pen: "Mary" below "mary".
	Lookalikes BadRows
	// DerivesIDs is true if some row has no event id of its own.
	DerivesIDs bool

	service *Service
	contest *ranking.Contest
	file    *results.File
	now     ranking.Instant // of the check, so that loading finds the same rows bad
	digest  string          // of the rows that could be read
}

// CheckImport reads a whole file and writes nothing. It calls progress for each row.
func (s *Service) CheckImport(ctx context.Context, contest *ranking.Contest, file *results.File, progress func(rows int)) (*Import, error) {
	im := &Import{service: s, contest: contest, file: file, now: s.now()}
	cross := crossCheck{Import: im}
	defer cross.close()
	digest := sha256.New()
	for row, err := range file.Rows() {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		im.Rows++
		progress(1)
		// A row that only the contest refuses is in the digest too, so that the
		// ids stay the same when a setting changes or time passes.
		if row.Err == nil {
			digest.Write([]byte(row.Content()))
			im.DerivesIDs = im.DerivesIDs || row.Draft.EventID == ""
		}
		if fault := im.fault(row); fault != nil {
			im.Bad.add(results.LineError{Line: row.Line, Err: fault})
		} else if err := cross.add(ctx, row); err != nil {
			return nil, err
		}
	}
	im.digest = base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:12])
	return im, cross.finish(ctx)
}

// fault says why a row is bad whatever the log holds, or is nil.
func (im *Import) fault(row results.Row) error {
	if row.Err != nil {
		return row.Err
	}
	if err := im.contest.Preview(&row.Draft, im.now); err != nil {
		return err
	}
	return ranking.User{ID: row.Draft.UserID, Profile: ranking.Profile{Nickname: row.Nickname}}.Check()
}

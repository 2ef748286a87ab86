// Package transfer moves results between contests and files. An import first checks a
// whole file (import.go) and then loads it in chunks (import_load.go). Package results
// does the parsing. An export writes one snapshot of a board (export.go).
package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"iter"
	"math/big"
	"slices"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/internal/profiles"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
	"github.com/leaderboard-dev/leaderboard/service/internal/write"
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
	// Scores and Users count what the good rows hold. A row has several scores
	// if each round has a column.
	Scores, Users int
	// Lookalikes are loaded as they are, since ids are compared byte for byte,
	// but may be slips of the pen: "Mary" below "mary".
	Lookalikes BadRows
	// SharedIDs give an earlier row's user id another nickname, and so may be another person.
	SharedIDs BadRows
	// Doubts are the other rows that load, but perhaps not as they were meant.
	Doubts BadRows
	// Warnings are about the file as a whole.
	Warnings []string
	// DerivesIDs is true if some row has no event id of its own.
	DerivesIDs bool
	// HasTimes is true if some score is written as a time.
	HasTimes bool
	// Superseded counts the scores of earlier files of this name, which loading voids.
	Superseded int

	importer *Importer
	contest  *ranking.Contest
	file     *results.File
	now      ranking.Instant    // of the check, so that loading finds the same rows bad
	logs     []*ranking.Contest // the contest's partitions at the check; none if they had no events

	ids       idPrefix     // of the rows that have no event id of their own
	formerIDs idPrefix     // empty unless the log has this file as the first release read it
	named     *namedImport // nil unless the file has a name
}

// An idPrefix begins the event ids that are derived for the rows of one file. It
// stands for the whole file, because two rounds may well share a row.
type idPrefix string

func prefixOfFile(digest string) idPrefix { return idPrefix("import-" + digest + "-") }

// id takes a row's ordinal among those that could be read. It does not take the
// line, because a title or a blank row changes no result.
func (p idPrefix) id(ordinal int) string { return string(p) + strconv.Itoa(ordinal) }

func shortDigest(h hash.Hash) string { return base64.RawURLEncoding.EncodeToString(h.Sum(nil)[:12]) }

// An Importer loads files into contests.
type Importer struct {
	store    *store.Store
	writer   *write.Writer
	profiles *profiles.Profiles
}

// NewImporter returns an Importer.
func NewImporter(s *store.Store, w *write.Writer, p *profiles.Profiles) *Importer {
	return &Importer{store: s, writer: w, profiles: p}
}

// Check reads a whole file and writes nothing. The contest need not have been created
// yet. A file with a name is to replace the earlier files of that name. Check calls
// progress for each row.
func (i *Importer) Check(ctx context.Context, contest *ranking.Contest, file *results.File, name string, progress func(rows int)) (*Import, error) {
	im := &Import{importer: i, contest: contest, file: file, now: i.store.Now()}
	if err := im.findLogs(ctx); err != nil && !ranking.IsNoContest(err) {
		return nil, err
	}
	digest, err := im.checkRows(ctx, name != "", progress)
	if err != nil {
		return nil, err
	}
	im.ids = prefixOfFile(digest)
	if contest.IsSealed() {
		im.Warnings = append(im.Warnings, "the contest is sealed, and takes no new rows until it is unsealed")
	} else if contest.HasSealedPeriods() {
		im.Warnings = append(im.Warnings, "the contest has sealed periods; a row that is dated in one of them counts only on the other boards")
	}
	if err := im.findFormerImport(ctx); err != nil {
		return nil, err
	}
	if name != "" {
		err = im.findEarlierFiles(ctx, name, digest)
	}
	return im, err
}

// checkRows returns a digest of the rows that could be read.
func (im *Import) checkRows(ctx context.Context, isNamed bool, progress func(rows int)) (string, error) {
	cross, users := crossCheck{Import: im}, userCheck{Import: im}
	defer cross.close()
	defer users.close()
	digest := sha256.New()
	for rows, err := range im.lines() {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return "", err
		}
		im.Rows++
		progress(1)
		fault := im.fault(rows...)
		if fault != nil {
			im.Bad.add(results.LineError{Line: rows[0].Line, Err: fault})
		}
		for _, row := range rows {
			if isNamed && (row.Draft.EventID != "" || row.Draft.TargetID != "") {
				return "", &results.LineError{Line: row.Line, Err: errOwnIDs}
			}
			// A row that only the contest refuses is in the digest too, so that the
			// ids stay the same when a setting changes or time passes.
			if row.Err == nil {
				digest.Write([]byte(row.Content()))
				im.DerivesIDs = im.DerivesIDs || row.Draft.EventID == ""
			}
			if fault != nil {
				continue
			}
			im.Scores++
			im.HasTimes = im.HasTimes || row.IsTime
			if row.Warning != nil {
				im.Doubts.add(results.LineError{Line: row.Line, Err: row.Warning})
			}
			if err := cmp.Or(cross.add(ctx, row), users.add(ctx, row)); err != nil {
				return "", err
			}
		}
	}
	return shortDigest(digest), cmp.Or(cross.finish(ctx), users.finish(ctx))
}

// lines yields the rows of each line together, in a slice that it then reuses.
func (im *Import) lines() iter.Seq2[[]results.Row, error] {
	return func(yield func([]results.Row, error) bool) {
		var rows []results.Row
		for row, err := range im.file.Rows() {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(rows) > 0 && row.Line != rows[0].Line {
				if !yield(rows, nil) {
					return
				}
				rows = rows[:0]
			}
			rows = append(rows, row)
		}
		if len(rows) > 0 {
			yield(rows, nil)
		}
	}
}

// fault says why the rows of a line are bad whatever the log holds, or is nil.
func (im *Import) fault(rows ...results.Row) error {
	for _, row := range rows {
		if row.Err != nil {
			return row.Err
		}
		user := ranking.User{ID: row.Draft.UserID, Profile: ranking.Profile{Nickname: row.Nickname}}
		if err := cmp.Or(im.contest.CheckScore(&row.Draft, im.now), user.Check(), new(naming(row)).Check()); err != nil {
			return err
		}
	}
	return nil
}

// naming returns the draft that gives a row's user its name in the contest.
func naming(row results.Row) ranking.Draft {
	return ranking.Draft{Kind: ranking.KindName, UserID: row.Draft.UserID, Name: row.Name}
}

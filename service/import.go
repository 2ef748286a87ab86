package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

// MaxListedRows is how many bad rows an import lists. It counts them all.
const MaxListedRows = 100

// BadRows are the rows of a file that cannot be loaded.
type BadRows struct {
	Count  int
	Listed []results.LineError // the first, by line
}

func (b *BadRows) add(bad results.LineError) {
	i, listed := slices.BinarySearchFunc(b.Listed, bad.Line, func(e results.LineError, line int) int { return e.Line - line })
	if listed { // for another fault
		return
	}
	b.Count++
	b.Listed = slices.Insert(b.Listed, i, bad)
	b.Listed = b.Listed[:min(len(b.Listed), MaxListedRows)]
}

// An Import is a results file that has been checked against a contest. A large
// file takes many commits, so "one bad row loads nothing" rests on that check.
type Import struct {
	Rows int // good and bad
	Bad  BadRows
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
	var repeats results.Repeats
	defer repeats.Close()
	var withIDs []results.Row
	digest := sha256.New()
	for row, err := range file.Rows() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		im.Rows++
		progress(1)
		// A row that only the contest refuses is in the digest too, so that the
		// ids stay the same when a setting changes or time passes.
		if row.Err == nil {
			digest.Write(row.Content())
			im.DerivesIDs = im.DerivesIDs || row.Draft.EventID == ""
		}
		if fault := im.fault(row); fault != nil {
			im.Bad.add(results.LineError{Line: row.Line, Err: fault})
		} else if row.Draft.EventID != "" {
			withIDs, err = append(withIDs, row), repeats.Add(row)
		}
		if err == nil && len(withIDs) == bulkEvents {
			withIDs, err = withIDs[:0], im.checkRetries(ctx, withIDs)
		}
		if err != nil {
			return nil, err
		}
	}
	im.digest = base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:12])
	if err := im.checkRetries(ctx, withIDs); err != nil {
		return nil, err
	}
	return im, repeats.Find(im.Bad.add)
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

// checkRetries notes the rows whose event id the log has with other content.
// A ledger judges them, as it will when they are loaded, and is then dropped.
func (im *Import) checkRetries(ctx context.Context, rows []results.Row) error {
	keys := make([]ranking.EventKey, len(rows))
	for i, row := range rows {
		keys[i] = ranking.KeyOfEvent(row.Draft.EventID)
	}
	return im.service.read(ctx, im.contest.ID, slowTimeout, func(snapshot *repository.Snapshot) error {
		logged, err := snapshot.EventsByKey(keys)
		if err != nil {
			return err
		}
		var retries []ranking.Request
		var lines []int
		for i, row := range rows {
			if _, ok := logged[keys[i]]; ok {
				retries, lines = append(retries, ranking.Request{Drafts: []ranking.Draft{row.Draft}, Bulk: true}), append(lines, row.Line)
			}
		}
		ledger, err := ranking.OpenLedger(snapshot.Contest, im.now, snapshot, retries)
		if err != nil {
			return err
		}
		for i, retry := range retries {
			if _, err := ledger.Apply(retry); err != nil {
				im.Bad.add(results.LineError{Line: lines[i], Err: err})
			}
		}
		return nil
	})
}

package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

// bulkEvents is the size of a chunk: large enough that the commit hardly
// counts, and short enough not to hold up live writes for long.
const bulkEvents = 5000

// Loaded says what became of the rows of an import.
type Loaded struct {
	New        int
	Duplicates int // that the log already had
	Skipped    BadRows
}

// Load writes the rows in order, in chunks that each commit. Unless it may skip
// bad rows, it loads nothing if the check found one, and stops with a
// [results.LineError] before a chunk that the log refuses. What it returns is
// true even beside an error. It calls progress as rows are dealt with.
func (im *Import) Load(ctx context.Context, skipInvalid bool, progress func(rows int)) (Loaded, error) {
	if im.Bad.Count > 0 && !skipInvalid {
		return Loaded{}, &im.Bad.Listed[0]
	}
	l := loader{Import: im, skipInvalid: skipInvalid, progress: progress}
	err := l.run(ctx)
	return l.Loaded, err
}

type loader struct {
	*Import
	Loaded
	skipInvalid bool
	progress    func(rows int)
}

func (l *loader) run(ctx context.Context) error {
	chunk, ordinal := make([]results.Row, 0, bulkEvents), 0
	for row, err := range l.file.Rows() {
		if err != nil {
			return err
		}
		// The id names the whole file, because two rounds may well share a row,
		// and no line, because a title or a blank row changes no result.
		if row.Err == nil {
			if ordinal++; row.Draft.EventID == "" {
				row.Draft.EventID = "import-" + l.digest + "-" + strconv.Itoa(ordinal)
			}
		}
		if fault := l.fault(row); fault != nil {
			err = l.refuse(row, fault)
		} else if chunk = append(chunk, row); len(chunk) == bulkEvents {
			chunk, err = chunk[:0], l.loadChunk(ctx, chunk)
		}
		if err != nil {
			return err
		}
	}
	return l.loadChunk(ctx, chunk)
}

func (l *loader) refuse(row results.Row, fault error) error {
	bad := results.LineError{Line: row.Line, Err: fault}
	if !l.skipInvalid {
		return &bad
	}
	l.Skipped.add(bad)
	l.progress(1)
	return nil
}

// loadChunk may work around the rows that the log refuses. A request is all or
// none, so it retries the rows before a refused one, then that one alone. It
// widens again only by doubling, or a file of refusals would take a whole
// chunk's work for each.
func (l *loader) loadChunk(ctx context.Context, rows []results.Row) error {
	for size := len(rows); len(rows) > 0; {
		size = min(size, len(rows))
		err := l.submit(ctx, rows[:size])
		refusal, refused := errors.AsType[*ranking.ItemError](err)
		switch {
		case err == nil:
			rows, size = rows[size:], 2*size
		case !refused:
			return err
		case size > 1 && l.skipInvalid:
			size = max(refusal.Index, 1)
		default:
			if err := l.refuse(rows[refusal.Index], refusal.Err); err != nil {
				return err
			}
			rows = rows[1:]
		}
	}
	return nil
}

// submit saves the nicknames of duplicates too: an earlier run may have
// stopped between the scores and the names.
func (l *loader) submit(ctx context.Context, rows []results.Row) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	drafts, nicknames := make([]ranking.Draft, len(rows)), map[string]string{}
	for i, row := range rows {
		if drafts[i] = row.Draft; row.Nickname != "" {
			nicknames[row.Draft.UserID] = row.Nickname
		}
	}
	receipt, err := l.service.Submit(ctx, l.contest.ID, ranking.Request{Drafts: drafts, Bulk: true})
	if err != nil {
		return err
	}
	for _, result := range receipt.Results {
		if result.Duplicate {
			l.Duplicates++
		} else {
			l.New++
		}
	}
	l.progress(len(rows))
	l.service.db.GiveWay()
	return l.service.saveNicknames(ctx, nicknames)
}

// saveNicknames stores those that are new, and keeps each user's avatar.
func (s *Service) saveNicknames(ctx context.Context, nicknames map[string]string) error {
	if len(nicknames) == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(nicknames))
	profiles, err := s.readProfiles(ctx, ids)
	if err != nil {
		return err
	}
	var changed []ranking.User
	for _, id := range ids {
		if profile := profiles[id]; profile.Nickname != nicknames[id] {
			profile.Nickname = nicknames[id]
			changed = append(changed, ranking.User{ID: id, Profile: profile})
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return s.SaveUsers(ctx, changed)
}

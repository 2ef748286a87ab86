package transfer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

// bulkEvents is the size of a chunk: large enough that the commit hardly
// counts, and short enough not to hold up live writes for long.
const bulkEvents = 5000

// Loaded says what became of the scores of an import.
type Loaded struct {
	New        int
	Duplicates int // that the log already had
	Voided     int // scores of earlier files of the same name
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
	voidedUpTo  int64 // the seq up to which superseded scores have been read
}

// A pendingEvent is a score of the file, or a void of a superseded score, on its way to the log.
type pendingEvent struct {
	results.Row
	// endsLine marks the last score of a line. It counts as the line's progress, and
	// is the only one of several columns that the first release read.
	endsLine bool
	ordinal  int       // of a score whose event id is derived; see [idPrefix.id]
	former   formerRow // if the line was imported under the rules of the first release
}

func (l *loader) run(ctx context.Context) error {
	former, err := l.openFormerRows()
	if err != nil {
		return err
	}
	defer former.close()
	chunkSize := bulkEvents
	if l.Superseded > 0 {
		chunkSize /= 2 // The other half is for voids.
	}
	var chunk []pendingEvent
	ordinal := 0
	for rows, err := range l.lines() {
		if err != nil {
			return err
		}
		fault := l.fault(rows...)
		formerRow, err := former.at(rows[len(rows)-1])
		if err != nil {
			return err
		}
		for i, row := range rows {
			if row.Err == nil {
				ordinal++
			}
			event := pendingEvent{Row: row, endsLine: i == len(rows)-1, former: formerRow}
			if row.Draft.EventID == "" {
				event.ordinal = ordinal
			}
			if fault != nil {
				err = l.refuse(event, fault)
			} else {
				chunk = append(chunk, event)
			}
			if len(chunk) == chunkSize {
				chunk, err = chunk[:0], l.loadChunk(ctx, chunk)
			}
			if err != nil {
				return err
			}
		}
	}
	for err = l.loadChunk(ctx, chunk); err == nil && l.hasMoreToVoid(); {
		err = l.loadChunk(ctx, nil)
	}
	return err
}

func (l *loader) refuse(event pendingEvent, fault error) error {
	bad := results.LineError{Line: event.Line, Err: fault}
	if !l.skipInvalid {
		return &bad
	}
	l.Skipped.add(bad)
	l.advance(event)
	return nil
}

func (l *loader) advance(events ...pendingEvent) {
	lines := 0
	for i := range events {
		if events[i].endsLine {
			lines++
		}
	}
	l.progress(lines)
}

// loadChunk commits some scores, and with them as many voids as there is room
// for, so that a small file takes its predecessor's place in one commit.
func (l *loader) loadChunk(ctx context.Context, scores []pendingEvent) error {
	scores, err := l.identify(ctx, scores)
	if err != nil {
		return err
	}
	voids, err := l.nextVoids(ctx, bulkEvents-len(scores))
	if err != nil {
		return err
	}
	// A request is all or none only within a partition.
	for _, own := range byPartition(append(scores, voids...), func(e pendingEvent) int { return l.partitionOf(e.Draft) }) {
		if err := l.submitInParts(ctx, own, l.submit); err != nil {
			return err
		}
	}
	return nil
}

// identify gives scores their event ids. It leaves out those that were erased
// with their user, whose nickname must not be saved again. A score that the first
// release loaded becomes a retry, or a replacement if it is read in another way
// today. One that has been voided or replaced since then is left as it is.
func (l *loader) identify(ctx context.Context, scores []pendingEvent) ([]pendingEvent, error) {
	var all []scoreID
	ends := make([]int, len(scores)) // of each score's ids in all
	for i := range scores {
		score := &scores[i]
		if score.ordinal != 0 {
			score.Draft.EventID = l.ids.id(score.ordinal)
		}
		partition := l.partitionOf(score.Draft)
		for _, id := range append(l.named.earlierIDs(score.ordinal), score.Draft.EventID, score.former.eventID) {
			if id != "" {
				all = append(all, scoreID{partition, id})
			}
		}
		ends[i] = len(all)
	}
	logged, err := l.logged(ctx, all)
	if err != nil {
		return nil, err
	}
	void, err := l.formerVoids(ctx, logged)
	if err != nil {
		return nil, err
	}
	isErased := func(id scoreID) bool { return logged[id].Kind == ranking.KindErased }
	kept, start := scores[:0], 0
	for i, score := range scores {
		ids, partition := all[start:ends[i]], all[start].partition
		start = ends[i]
		var former ranking.Event // A named file voids it instead.
		if l.named == nil && score.endsLine && score.former.eventID != "" {
			former = logged[scoreID{partition, score.former.eventID}]
		}
		switch {
		case len(logged) > 0 && slices.ContainsFunc(ids, isErased), void[former.Seq]:
			l.Duplicates++
			l.advance(score)
			continue
		case former.Kind == ranking.KindScore && score.former.changed:
			score.Draft.TargetID = score.former.eventID
		case former.Kind == ranking.KindScore:
			score.Draft.EventID = score.former.eventID
		case score.Draft.Metadata != "":
			score.Draft = asLogged(score.Draft, logged[scoreID{partition, score.Draft.EventID}])
		}
		kept = append(kept, score)
	}
	return kept, nil
}

// submitInParts may work around the rows that the log refuses. A request is all
// or none, so it retries the rows before a refused one, then that one alone. It
// halves a request whose users' logs are too long to replay together. It widens
// again only by doubling, or a file of refusals would take a whole chunk's work
// for each.
func (l *loader) submitInParts(ctx context.Context, events []pendingEvent, submit func(context.Context, []pendingEvent) error) error {
	for size := len(events); len(events) > 0; {
		size = min(size, len(events))
		err := submit(ctx, events[:size])
		refusal, refused := errors.AsType[*ranking.ItemError](err)
		switch {
		case err == nil:
			events, size = events[size:], 2*size
		case !refused && size > 1 && errors.Is(err, ranking.ErrReplayTooLarge):
			size /= 2
		case !refused:
			return err
		case events[refusal.Index].Draft.Kind == ranking.KindVoid:
			return fmt.Errorf("the earlier file's score with seq %d cannot be voided: %w", events[refusal.Index].Draft.TargetSeq, refusal.Err)
		case size > 1 && l.skipInvalid:
			size = max(refusal.Index, 1)
		default:
			if err := l.refuse(events[refusal.Index], refusal.Err); err != nil {
				return err
			}
			events = events[1:]
		}
	}
	return nil
}

// submit saves the nicknames of duplicates too: an earlier run may have
// stopped between the scores and the names.
func (l *loader) submit(ctx context.Context, events []pendingEvent) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	drafts, nicknames := make([]ranking.Draft, len(events)), map[string]string{}
	for i, event := range events {
		drafts[i] = event.Draft
		if event.Nickname != "" {
			nicknames[event.Draft.UserID] = event.Nickname
		}
	}
	receipt, err := l.importer.writer.Submit(ctx, l.contest.ID, ranking.Request{Drafts: drafts, Bulk: true})
	if err != nil {
		return err
	}
	for i, result := range receipt.Results {
		switch {
		case drafts[i].Kind == ranking.KindVoid:
			l.Voided++
		case result.Duplicate:
			l.Duplicates++
		default:
			l.New++
		}
	}
	l.advance(events...)
	if err := l.saveNames(ctx, events); err != nil {
		return err
	}
	return l.importer.saveNicknames(ctx, nicknames)
}

// saveNames gives each user the name of their last row. One that they have already adds no event.
func (l *loader) saveNames(ctx context.Context, events []pendingEvent) error {
	request, named := ranking.Request{Bulk: true}, map[string]bool{}
	for _, event := range slices.Backward(events) {
		if event.Name != "" && !named[event.Draft.UserID] {
			request.Drafts, named[event.Draft.UserID] = append(request.Drafts, naming(event.Row)), true
		}
	}
	if len(request.Drafts) == 0 {
		return nil
	}
	_, err := l.importer.writer.Submit(ctx, l.contest.ID, request)
	return err
}

// saveNicknames stores those that are new, and keeps each user's avatar.
func (i *Importer) saveNicknames(ctx context.Context, nicknames map[string]string) error {
	if len(nicknames) == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(nicknames))
	byUser, err := i.profiles.Stored(ctx, ids)
	if err != nil {
		return err
	}
	var changed []ranking.User
	for _, id := range ids {
		if profile := byUser[id]; profile.Nickname != nicknames[id] {
			profile.Nickname = nicknames[id]
			changed = append(changed, ranking.User{ID: id, Profile: profile})
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return i.profiles.Save(ctx, changed)
}

package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

var errOwnIDs = errors.New("has an event_id or a replaces, and --as needs to give the rows their ids; leave out --as, or remove those columns")

// A namedImport is a file that takes the place of the earlier files of its name.
//
// The log is its only state. Its scores have the event ids
//
//	import.NAME.VERSION.DIGEST-ORDINAL
//
// where NAME is a hash, and VERSION grows whenever the file differs from the last
// one of that name. Loading appends the file's scores and voids those of every
// other version. A void is committed with or after the first new score, never
// before it. So after an interruption the last version in the log has lost no
// score to a replacement: the same file goes on with it, and any other file,
// including an earlier one, begins the next version and voids the rest.
type namedImport struct {
	prefix string // import.NAME.
	// unnamed are the ids that this very file has if it was imported with no name.
	// Those scores count as an earlier version.
	unnamed []idPrefix
	// sameFile are the ids of the earlier versions that have this file's digest.
	sameFile []idPrefix
	// The scores to void lie between these seqs, inclusive.
	firstSeq, lastSeq int64
}

// versionOf returns the prefix of a score that belongs to the name, or else "".
func (n *namedImport) versionOf(e ranking.Event) idPrefix {
	prefix := idPrefix(e.EventID[:strings.LastIndexByte(e.EventID, '-')+1])
	if prefix != "" && (strings.HasPrefix(string(prefix), n.prefix) || slices.Contains(n.unnamed, prefix)) {
		return prefix
	}
	return ""
}

// earlierIDs are those that the same row of the same file has had before.
func (n *namedImport) earlierIDs(ordinal int) (ids []string) {
	if n != nil {
		for _, prefix := range n.sameFile {
			ids = append(ids, prefix.id(ordinal))
		}
	}
	return ids
}

// A loggedVersion is what the log holds of one version.
type loggedVersion struct {
	counting          int   // scores that are not void
	firstSeq, lastSeq int64 // of those
}

// findEarlierFiles chooses the file's version. Event ids are indexed only by
// their hashes, so it reads the whole log, a page at a time.
func (im *Import) findEarlierFiles(ctx context.Context, name, digest string) error {
	nameHash := sha256.New()
	nameHash.Write([]byte(name))
	n := &namedImport{prefix: "import." + shortDigest(nameHash) + ".", unnamed: []idPrefix{im.ids, im.formerIDs}}
	im.named = n

	versions := map[idPrefix]loggedVersion{}
	var last idPrefix
	lastNumber, hasErasures := 0, false
	for after, through := im.nextPage(0); after < through; after, through = im.nextPage(through) {
		page, err := im.readNamedScores(ctx, after, through)
		if err != nil {
			return err
		}
		hasErasures = hasErasures || page.hasErasures
		for _, e := range page.scores {
			prefix := n.versionOf(e)
			version := versions[prefix]
			if !page.void[e.Seq] {
				version = loggedVersion{version.counting + 1, cmp.Or(version.firstSeq, e.Seq), e.Seq}
			}
			versions[prefix] = version
			text, _, _ := strings.Cut(strings.TrimPrefix(e.EventID, n.prefix), ".")
			if number, err := strconv.Atoi(text); err == nil && number >= lastNumber {
				last, lastNumber = prefix, number
			}
		}
	}

	isThisFile := func(prefix idPrefix) bool { return strings.HasSuffix(string(prefix), "."+digest+"-") }
	n.sameFile = []idPrefix{im.ids}
	im.ids = last
	if !isThisFile(last) || versions[last].counting == 0 {
		im.ids = idPrefix(fmt.Sprintf("%s%d.%s-", n.prefix, lastNumber+1, digest))
	}
	delete(versions, im.ids)
	for prefix, version := range versions {
		if isThisFile(prefix) {
			n.sameFile = append(n.sameFile, prefix)
		}
		if version.counting > 0 {
			im.Superseded += version.counting
			n.firstSeq, n.lastSeq = min(cmp.Or(n.firstSeq, version.firstSeq), version.firstSeq), max(n.lastSeq, version.lastSeq)
		}
	}
	if hasErasures && im.Superseded > 0 {
		im.Warnings = append(im.Warnings, "users were erased from this contest, and a changed file that still lists them brings them back")
	}
	return nil
}

// A namedPage is what a part of the log holds of one name.
type namedPage struct {
	scores      []ranking.Event
	void        map[int64]bool // by seq
	hasErasures bool           // whose stubs no longer say which file they were from
}

func (im *Import) readNamedScores(ctx context.Context, after, through int64) (page namedPage, err error) {
	if err := context.Cause(ctx); err != nil {
		return page, err
	}
	err = im.snapshot(ctx, im.contest.Partitions.OfSeq(through), func(snapshot *repository.Snapshot) error {
		events, err := snapshot.Events(repository.EventFilter{After: after, Through: through, Limit: int(through - after)})
		if err != nil {
			return err
		}
		page.hasErasures = slices.ContainsFunc(events, func(e ranking.Event) bool { return e.Kind == ranking.KindErased })
		page.scores = slices.DeleteFunc(events, func(e ranking.Event) bool { return im.named.versionOf(e) == "" })
		page.void, err = snapshot.Voids(page.scores)
		return err
	})
	return page, err
}

func (l *loader) hasMoreToVoid() bool { return l.named != nil && l.voidedUpTo < l.named.lastSeq }

// nextVoids returns voids for up to limit of the superseded scores, in the log's order.
func (l *loader) nextVoids(ctx context.Context, limit int) (voids []pendingEvent, err error) {
	for len(voids) < limit && l.hasMoreToVoid() {
		after, through := l.nextPage(max(l.voidedUpTo, l.named.firstSeq-1))
		l.voidedUpTo = min(through, l.named.lastSeq)
		page, err := l.readNamedScores(ctx, after, l.voidedUpTo)
		if err != nil {
			return nil, err
		}
		for _, e := range page.scores {
			if page.void[e.Seq] || l.named.versionOf(e) == l.ids {
				continue
			}
			if len(voids) == limit {
				l.voidedUpTo = e.Seq - 1
				break
			}
			var void pendingEvent
			void.Draft = ranking.Draft{Kind: ranking.KindVoid, TargetSeq: e.Seq}
			voids = append(voids, void)
		}
	}
	return voids, nil
}

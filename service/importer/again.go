package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// This file decides how a file relates to the earlier imports: which ids its rows get, and which imports
// it supersedes.
//
// Loading appends the file's scores and voids those of the superseded imports. It may be interrupted, and
// only the log says how far it came. Two rules on the order of commits make that enough:
//
//   - No void is committed before the first new score. So no import has voided any score of a lineage's
//     latest version. If the same file is imported again it resumes that version. Any other file begins
//     the next version, and voids the rest.
//   - The last new score is committed after every void in another lineage. So an import that has all
//     its scores has nothing left to void there.

// Options say what becomes of the earlier imports into the contest.
type Options struct {
	// Name is --as. It makes the file take the place of the earlier file of that name.
	Name string
	// Replace makes the file take the place of the earlier files whose results it repeats.
	Replace bool
	// Add makes the file count in addition to those, even if one of them is identical.
	Add bool
	// LeavesProfiles makes the file's nicknames names in this contest alone.
	LeavesProfiles bool
	// KeyLabel is that of the issued key which sent the file, if one did.
	KeyLabel string
}

func (o Options) replaces() bool { return o.Name != "" || o.Replace }

var (
	errOwnIDs = errors.New("has an event_id or a replaces, and --as and --replace need to give the rows their ids; " +
		"leave out the flag, or remove those columns")
	errNothingToReplace = errors.New("--replace found no earlier import that has half of its results in this file; " +
		"leave out the flag to count the file as well, or import the earlier file with --as NAME, and then this one")
)

// A RepeatError refuses a file that would count an earlier one's results again.
type RepeatError struct{ what string }

func (e RepeatError) Error() string {
	return "the file " + e.what + "; pass --replace to take that file's place, or --add to count this one as well"
}

// relateToEarlier sets the import's id, and what it supersedes.
func (im *Import) relateToEarlier(ctx context.Context, o Options) error {
	h, digest := im.history, im.digest
	same, err := im.findSameFile(ctx, o.Name)
	if err != nil {
		return err
	}
	switch {
	case same != nil && (!im.isLoaded || !o.Add || o.Name != ""):
		im.id = same.fileID
	case o.Name != "":
		im.id = h.nextVersion(lineageOfName(o.Name), digest)
	case o.Add || o.Replace:
		im.id = h.unusedID(digest)
		im.isLoaded = false
	default:
		im.id = unnamedFile(digest)
	}
	// A file that was already loaded, by mistake in addition to an earlier one, can still replace that
	// one.
	mayMend := o.Replace && im.id.version == 0
	var others []*loggedFile
	if !o.Add && (!im.isLoaded || mayMend) {
		if others, err = im.findOthers(ctx, o); err != nil {
			return err
		}
	}
	if o.Replace && o.Name == "" && len(others) > 0 && (same == nil || mayMend) {
		im.id = h.nextVersion(others[0].lineage, digest)
		im.isLoaded = false
	}
	// If this same file was loaded without a name, the new import supersedes that one. Its scores then
	// belong to a lineage in which a later file can correct them.
	if unnamed := h.byID[unnamedFile(digest)]; unnamed.stillCounts() && !im.isLoaded && !o.Add {
		if o.Name != "" || len(others) > 0 {
			others = append(others, unnamed)
		}
	}
	im.supersede(others)
	return nil
}

// findSameFile returns the import of this very file that still counts, or nil. Of several
// it prefers one that was interrupted. It sets isLoaded.
func (im *Import) findSameFile(ctx context.Context, name string) (*loggedFile, error) {
	h := im.history
	same := h.where(func(f *loggedFile) bool {
		return f.digest == im.digest && f.stillCounts() && h.latest[f.lineage] == f &&
			(name == "" || f.lineage == lineageOfName(name))
	})
	if len(same) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(same, func(a, b *loggedFile) int { return b.version - a.version })
	for _, f := range same {
		if isLoaded, err := im.hasEveryScore(ctx, f); err != nil || !isLoaded {
			return f, err
		}
	}
	im.isLoaded = true
	return same[0], nil
}

// hasEveryScore reports whether loading the file under the id of an import would add nothing.
func (im *Import) hasEveryScore(ctx context.Context, f *loggedFile) (bool, error) {
	missing := im.derived - f.size.all
	if missing <= 0 || !im.history.hasErasures {
		return missing <= 0, nil
	}
	var chunk []pendingEvent
	countErased := func() error {
		kept, err := im.withoutErased(ctx, chunk)
		missing -= len(chunk) - len(kept)
		chunk = chunk[:0]
		return err
	}
	for score, err := range im.derivedScores(ctx) {
		if err == nil && len(chunk) == bulkEvents {
			err = countErased()
		}
		if err != nil {
			return false, err
		}
		score.Draft.EventID = f.eventID(score.ordinal)
		chunk = append(chunk, score)
	}
	err := countErased()
	return missing <= 0, err
}

// findOthers returns the imports of other lineages that the file is to replace, or refuses the file.
func (im *Import) findOthers(ctx context.Context, o Options) ([]*loggedFile, error) {
	h, id := im.history, im.id
	others := h.where(func(f *loggedFile) bool {
		return f.stillCounts() && f.lineage != id.lineage && (o.Replace || f.digest != id.digest)
	})
	if successor := im.findSuccessor(o); successor != nil && o.Replace {
		return []*loggedFile{successor}, nil
	} else if successor != nil {
		return nil, RepeatError{"was imported before, and another has taken its place"}
	}
	var taken []*loggedFile
	if before := h.before(id); before != nil {
		taken = append(taken, before)
	}
	if unnamed := h.byID[unnamedFile(id.digest)]; unnamed.stillCounts() && o.Name != "" && !o.Replace {
		taken = append(taken, unnamed) // It is being given a name.
	}
	// With --replace the user has said that the file replaces another, so exactly half is enough.
	isEnough := func(fraction float64) bool { return fraction > 0.5 || o.Replace && fraction == 0.5 }
	held, lookalikes, err := im.findOverlaps(ctx, others, taken, isEnough)
	switch {
	case err != nil:
		return nil, err
	case len(held) > 0 && !o.Replace && im.isTable():
		return nil, RepeatError{fmt.Sprintf("has the users of %s, and may be a later table of the same totals", held[0])}
	case len(held) > 0 && !o.Replace:
		return nil, RepeatError{fmt.Sprintf("holds %s, and those would count twice", held[0])}
	case len(held) == 0 && len(others) > 0 && o.Replace && o.Name == "" && h.byID[id] == nil:
		return nil, errNothingToReplace
	case len(lookalikes) > 0 && o.Replace:
		im.Warnings = append(im.Warnings, fmt.Sprintf(
			"the file also holds %s. That import still counts, because the same rows replace a closer one",
			lookalikes[0]))
	}
	var files []*loggedFile
	for _, overlap := range held {
		files = append(files, overlap.loggedFile)
	}
	return files, nil
}

// findSuccessor returns the import that has taken the place of this very file. It returns nil if there is
// none, or if the file is being imported under a name.
func (im *Import) findSuccessor(o Options) *loggedFile {
	h := im.history
	if own := h.byID[im.id]; o.Name != "" || own.stillCounts() && h.latest[own.lineage] == own {
		return nil
	}
	for _, f := range slices.Backward(h.files) {
		if latest := h.latest[f.lineage]; f.digest == im.id.digest && latest != f && latest.stillCounts() {
			return latest
		}
	}
	return nil
}

// supersede marks as superseded the other imports of the file's own lineage, and every import in the
// lineages of others.
func (im *Import) supersede(others []*loggedFile) {
	lineages := map[string]bool{im.id.lineage: im.id.version > 0}
	for _, f := range others {
		lineages[f.lineage] = true
		im.crossesLineages = im.crossesLineages || f.lineage != im.id.lineage
	}
	im.superseded = im.history.where(func(f *loggedFile) bool { return lineages[f.lineage] && f.fileID != im.id })
	for _, f := range im.superseded {
		im.Superseded += f.size.counting
	}
	if im.history.hasErasures && im.Superseded > 0 {
		im.Warnings = append(im.Warnings,
			"users were erased from this contest, and a changed file that still lists them brings them back")
	}
}

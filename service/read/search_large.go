package read

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// On a large board, a rare word is looked up in the indexes of nicknames. A common one has too
// many users for that, but then some of them are near the top, so the board is read from there.

const (
	// maxIndexed is the most users of a word that are taken from the indexes. Of a million, so
	// many have eleven among the first maxWalked entries.
	maxIndexed = 3000
	// The board is read from the top in steps of walkStep, and no further than maxWalked.
	walkStep, maxWalked = 400, 4000
	// maxLookedUpWords of a query are tried for one that is rare.
	maxLookedUpWords = 3
	// maxNamesakes bounds the users of all contests that have the very name which is sought.
	maxNamesakes = 300_000
)

// A largeSearch gathers matches until it has one more than the limit.
type largeSearch struct {
	*search
	partition *ranking.Partition
	board     ranking.Board
	matches   []string
}

func (s *largeSearch) hasEnough() bool { return len(s.matches) > s.Limit }

// onLargeBoard returns the best matches. listed are the candidates that need no index of nicknames.
func (s *search) onLargeBoard(ctx context.Context, p *ranking.Partition, b ranking.Board, listed []string) ([]string, error) {
	indexed, err := s.withRarestWord(ctx, p.ID)
	candidates := slices.Concat(listed, indexed)
	if err != nil || len(candidates) <= s.Limit {
		return candidates, err
	}
	// Whole names are gathered by themselves, since any number of better ranked names may begin with one.
	exact := *s
	exact.Whole = true
	whole, all := largeSearch{search: &exact, partition: p, board: b}, largeSearch{search: s, partition: p, board: b}
	if err := whole.addNamesakes(ctx, listed); err != nil || s.Whole || whole.hasEnough() {
		s.gaveUp = exact.gaveUp
		return whole.matches, err
	}
	if len(indexed) > maxIndexed || len(listed) > maxListed {
		if err := all.walk(ctx); err != nil {
			return nil, err
		}
		s.gaveUp = s.gaveUp || !all.hasEnough()
	}
	err = all.addByRank(ctx, candidates)
	return slices.Concat(whole.matches, all.matches), err
}

// withRarestWord returns the users of a word that few have, or else too many of some word.
func (s *search) withRarestWord(ctx context.Context, contestID string) (userIDs []string, err error) {
	words := slices.SortedStableFunc(slices.Values(s.words), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	if words == nil { // It is all punctuation or emoji.
		words = []string{s.folded}
	}
	for _, word := range words[:min(len(words), maxLookedUpWords)] {
		if userIDs, err = s.profiles.WithWord(ctx, contestID, word, maxIndexed+1); err != nil || len(userIDs) <= maxIndexed {
			break
		}
	}
	return userIDs, err
}

// addNamesakes goes through all who have the name, since most may be of other contests.
func (s *largeSearch) addNamesakes(ctx context.Context, listed []string) error {
	after := ""
	for range maxNamesakes / maxIndexed {
		named, err := s.profiles.Named(ctx, s.partition.ID, s.folded, after, maxIndexed)
		if err == nil {
			err = s.addByRank(ctx, slices.Concat(listed, named))
		}
		if err != nil || len(named) < maxIndexed || s.hasEnough() {
			return cmp.Or(err, context.Cause(ctx))
		}
		listed, after = nil, named[len(named)-1]
	}
	s.gaveUp = true
	return nil
}

func (s *largeSearch) walk(ctx context.Context) error {
	next := ranking.Window{Limit: walkStep}
	for walked := 0; walked < maxWalked && !s.hasEnough(); walked += walkStep {
		run, _, err := s.listRounds(s.query).run(ctx, next)
		if err == nil {
			err = s.add(ctx, UsersIn(&run))
		}
		if err != nil || !run.More {
			return err
		}
		next.After = run.Entries[len(run.Entries)-1].Key
	}
	return nil
}

// add takes those of some users whose shown names match.
func (s *largeSearch) add(ctx context.Context, userIDs []string) error {
	byUser, err := s.profiles.ForBoard(ctx, s.partition, s.board, userIDs)
	for _, id := range userIDs {
		if !s.hasEnough() && s.class(id, foldedName(id, byUser[id])) != noMatch && !slices.Contains(s.matches, id) {
			s.matches = append(s.matches, id)
		}
	}
	return err
}

func (s *largeSearch) addByRank(ctx context.Context, userIDs []string) error {
	if len(userIDs) == 0 || s.hasEnough() {
		return nil
	}
	entries, err := s.entriesOf(ctx, userIDs)
	slices.SortFunc(entries, func(a, b ranking.Entry) int { return a.Compare(b.Key) })
	// Most candidates match, so the first few are usually enough.
	for size := 2 * s.Limit; err == nil && len(entries) > 0 && !s.hasEnough(); size = walkStep {
		next := make([]string, min(size, len(entries)))
		for i := range next {
			next[i] = entries[i].UserID
		}
		err, entries = s.add(ctx, next), entries[len(next):]
	}
	return err
}

// entriesOf returns those of the users who are on the board.
func (s *search) entriesOf(ctx context.Context, userIDs []string) (entries []ranking.Entry, err error) {
	if s.query.IsPast { // Only a contest of one partition has a past.
		err = s.WithStanding(ctx, s.query, store.ReadTimeout, func(past Standing) (err error) {
			entries, err = past.Find(userIDs)
			return err
		})
		return entries, err
	}
	for p, users := range s.query.partitions.Split(userIDs) {
		if len(users) == 0 {
			continue
		}
		var own []ranking.Entry
		find := func(st ranking.Standing) (err error) {
			own, err = st.Find(users)
			return err
		}
		q := s.query.OfPartition(p)
		_, _, err := s.withHeld(ctx, q, func(_ *ranking.Partition, e *memory.Entries) error { return find(e) })
		if errors.Is(err, store.ErrBypass) {
			err = s.WithBoard(ctx, q, store.ReadTimeout, func(st *repository.Standing) error { return find(st) })
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, own...)
	}
	return entries, nil
}

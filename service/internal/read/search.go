package read

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/internal/names"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// A search first finds candidates, and then reads them as a list of friends. So what it
// returns is on the reader's board at one moment, however old a source of candidates is.
//
// A small board's names are all searched, in memory (directory.go). On a large board a rare
// prefix is looked up in the index of nicknames. A common one has too many users for that,
// but then some of them are near the top, so the board is read from there.

const (
	// maxIndexed is the most users of a prefix that are taken from an index.
	maxIndexed = 500
	// A large board is read from the top in steps of walkStep, and no further than maxWalked.
	walkStep, maxWalked = 400, 4000
)

// Found is the result of a search. Its Page must not be changed.
type Found struct {
	Page *Page
	Rows []Row // of the page, in the search's order
	More bool  // the list was cut, or the search gave up
}

// Sought is what a search looks for.
type Sought struct {
	Text  string
	Whole bool // the text is a whole name, and not a part of one
	Limit int
}

type search struct {
	*Reader
	Sought
	query  Query
	folded string

	isSmall, gaveUp bool
}

// Search finds the user whose id is the text, and then by rank those whose shown names begin
// with it, or on a small board contain it.
func (r *Reader) Search(ctx context.Context, q Query, sought Sought) (Found, error) {
	leave, err := r.searches.Enter(q.ContestID, store.ReadTimeout)
	if err != nil {
		return Found{}, err
	}
	defer leave()
	s := search{Reader: r, Sought: sought, query: q, folded: names.Fold(sought.Text)}
	userIDs, err := s.candidates(ctx)
	if err != nil {
		return Found{}, err
	}
	userIDs = append(userIDs, s.Text, strings.TrimSpace(s.Text))
	page, err := r.Read(ctx, q, ranking.Friends{UserIDs: userIDs, Window: ranking.Window{Limit: len(userIDs)}})
	if err != nil {
		return Found{}, err
	}
	classOf := func(row Row) int { return s.class(row.UserID, foldedName(row.UserID, row.Profile)) }
	rows := slices.DeleteFunc(slices.Clone(page.Rows), func(row Row) bool { return classOf(row) == noMatch })
	slices.SortStableFunc(rows, func(a, b Row) int { return classOf(a) - classOf(b) })
	return Found{Page: page, Rows: rows[:min(s.Limit, len(rows))], More: len(rows) > s.Limit || s.gaveUp}, nil
}

// foldedName is the name that is shown, which is the id if the nickname has nothing to see.
func foldedName(userID string, p ranking.Profile) string {
	return cmp.Or(names.Fold(p.Nickname), names.Fold(userID))
}

// The classes of a match, best first.
const (
	isID = iota
	beginsName
	withinName
	noMatch
)

func (s *search) class(userID, name string) int {
	switch {
	case userID == s.Text, userID == strings.TrimSpace(s.Text):
		return isID
	case s.folded == "", s.Whole && name != s.folded:
	case strings.HasPrefix(name, s.folded):
		return beginsName
	case s.isSmall && strings.Contains(name, s.folded):
		return withinName
	}
	return noMatch
}

// candidates returns a few more users than the limit, if there are that many.
func (s *search) candidates(ctx context.Context) (userIDs []string, err error) {
	if s.folded == "" {
		return nil, nil
	}
	var c *ranking.Contest
	var board ranking.Board
	err = s.onPresent(ctx, func(st *repository.Standing) (err error) {
		c, board, s.isSmall, userIDs = st.Contest, st.Board, st.Total() <= maxSmallBoard, nil
		if !s.isSmall {
			userIDs, err = st.IDsBeginning(strings.TrimSpace(s.Text), maxIndexed+1)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if s.isSmall || c.Upkeep.Names {
		d, err := s.directory(ctx, s.query, c, board, s.isSmall)
		if err != nil {
			return nil, err
		}
		userIDs, s.gaveUp = append(userIDs, s.inDirectory(d)...), d.isCut
	}
	if s.isSmall {
		return userIDs[:min(len(userIDs), s.Limit+1)], nil
	}
	named, err := s.profiles.Named(ctx, c.ID, s.folded, maxIndexed+1)
	if userIDs = append(userIDs, named...); err != nil || len(userIDs) <= s.Limit {
		return userIDs, err
	}
	return s.bestOf(ctx, c, userIDs)
}

func (s *search) onPresent(ctx context.Context, fn func(*repository.Standing) error) error {
	return s.store.ReadOptimistically(ctx, s.query.ContestID, s.onBoard(s.query, fn))
}

func (s *search) inDirectory(d *directory) []string {
	var byClass [noMatch][]string
	for _, user := range d.users {
		if class := s.class(user.id, user.foldedName); class != noMatch && len(byClass[class]) <= maxIndexed {
			byClass[class] = append(byClass[class], user.id)
		}
	}
	return slices.Concat(byClass[:]...)
}

// bestOf returns the best ranked matches of a large board, given those that the indexes have.
func (s *search) bestOf(ctx context.Context, c *ranking.Contest, indexed []string) (matches []string, err error) {
	add := func(list func(*repository.Standing) ([]ranking.Entry, error)) error {
		var entries []ranking.Entry
		err := s.onPresent(ctx, func(st *repository.Standing) (err error) {
			entries, err = list(st)
			return err
		})
		slices.SortFunc(entries, func(a, b ranking.Entry) int { return a.Compare(b.Key) })
		for chunk := range slices.Chunk(entries, walkStep) {
			if err == nil && len(matches) <= s.Limit {
				matches, err = s.addMatches(ctx, c, matches, chunk)
			}
		}
		return err
	}
	isCommon := len(indexed) > maxIndexed
	for position := int64(0); isCommon && position < maxWalked && len(matches) <= s.Limit && err == nil; position += walkStep {
		err = add(func(st *repository.Standing) ([]ranking.Entry, error) {
			run, err := c.Ties.Select(st, ranking.Window{Offset: position, Limit: walkStep})
			entries := make([]ranking.Entry, len(run.Entries))
			for i, e := range run.Entries {
				entries[i] = e.Entry
			}
			return entries, err
		})
	}
	if err != nil || len(matches) > s.Limit {
		return matches, err
	}
	s.gaveUp = s.gaveUp || isCommon
	err = add(func(st *repository.Standing) ([]ranking.Entry, error) { return st.Find(indexed) })
	return matches, err
}

func (s *search) addMatches(ctx context.Context, c *ranking.Contest, matches []string, entries []ranking.Entry) ([]string, error) {
	userIDs := make([]string, len(entries))
	for i, e := range entries {
		userIDs[i] = e.UserID
	}
	byUser, err := s.profiles.ForPage(ctx, c, userIDs)
	for _, id := range userIDs {
		if len(matches) <= s.Limit && s.class(id, foldedName(id, byUser[id])) != noMatch && !slices.Contains(matches, id) {
			matches = append(matches, id)
		}
	}
	return matches, err
}

package read

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A search first finds candidates, and then reads them as a list of friends. So what it
// returns is on the reader's board at one moment, however old a source of candidates is.
//
// A small board's names are all searched, in memory (directory.go). A large one needs the indexes (search_large.go).

// maxListed is the most candidates that are taken from ids, or from one class of a directory.
const maxListed = 500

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
	words  []string

	isSmall, gaveUp bool
}

// Search finds the user whose id is the text, those whose shown name it is, and then by rank
// those whose names have its words, or on a small board contain it.
func (r *Reader) Search(ctx context.Context, q Query, sought Sought) (Found, error) {
	leave, err := r.searches.Enter(q.ContestID, store.ReadTimeout)
	if err != nil {
		return Found{}, err
	}
	defer leave()
	s := search{Reader: r, Sought: sought, query: q, folded: ranking.FoldName(sought.Text)}
	s.words = ranking.SoughtWords(s.folded)
	var userIDs []string
	err = r.Routed(ctx, q, func(q Query) (err error) {
		s.query = q
		userIDs, err = s.candidates(ctx)
		return err
	})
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
	return cmp.Or(ranking.FoldName(p.Nickname), ranking.FoldName(userID))
}

// The classes of a match, best first.
const (
	isID = iota
	isName
	hasWords
	withinName
	noMatch
)

func (s *search) class(userID, name string) int {
	switch {
	case userID == s.Text, userID == strings.TrimSpace(s.Text):
		return isID
	case s.folded == "":
	case name == s.folded:
		return isName
	case s.Whole:
	case strings.HasPrefix(name, s.folded), ranking.HasWords(name, s.words):
		return hasWords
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
	totals := make([]int64, s.query.partitions.Count())
	beginning := make([][]string, s.query.partitions.Count())
	agreed, err := s.onEachPartition(ctx, s.query, func(p int, st *repository.Standing) (err error) {
		totals[p] = st.Total()
		if totals[p] > maxSmallBoard || s.query.partitions.Several() {
			beginning[p], err = st.IDsBeginning(strings.TrimSpace(s.Text), maxListed+1)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	part, board := agreed.Subject()
	var total int64
	for _, own := range totals {
		total += own
	}
	if s.query.IsPast { // Anyone who was on the board then is still on it, so the present's indexes miss nobody.
		err := s.WithStanding(ctx, s.query, store.ReadTimeout, func(past Standing) error {
			total = past.Total()
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	s.isSmall = total <= maxSmallBoard
	if !s.isSmall {
		userIDs = slices.Sorted(slices.Values(slices.Concat(beginning...)))
		userIDs = userIDs[:min(len(userIDs), maxListed+1)]
	}
	if s.isSmall || part.Upkeep.Names {
		d, err := s.directory(ctx, s.query, part, board, s.isSmall)
		if err != nil {
			return nil, err
		}
		userIDs = append(userIDs, s.inDirectory(d)...)
		s.gaveUp = d.isCut
	}
	if s.isSmall {
		return userIDs[:min(len(userIDs), s.Limit+1)], nil
	}
	return s.onLargeBoard(ctx, part, board, userIDs)
}

func (s *search) inDirectory(d *directory) []string {
	var byClass [noMatch][]string
	for _, user := range d.users {
		if class := s.class(user.id, user.foldedName); class != noMatch && len(byClass[class]) <= maxListed {
			byClass[class] = append(byClass[class], user.id)
		}
	}
	return slices.Concat(byClass[:]...)
}

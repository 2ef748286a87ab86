package read

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// historyTop is how many leaders a history has, unless it names users.
const historyTop = 10

// A History is the totals of some users over time. It may be shared, and must not be changed.
type History struct {
	Contest *ranking.Partition
	Users   []UserHistory
}

// A UserHistory is one user's part of a [History].
type UserHistory struct {
	UserID, Nickname string
	Points           []ranking.Point
}

type historyQuery struct {
	Query
	users string // one to a line
}

// History returns those of the users who are on a board, in the order given, or with
// none given its leaders. It folds only their logs, and so works in a contest of any size.
func (r *Reader) History(ctx context.Context, q Query, userIDs []string) (h *History, err error) {
	err = r.Routed(ctx, q, func(q Query) (err error) {
		h, err = r.history(ctx, q, userIDs)
		return err
	})
	return h, err
}

func (r *Reader) history(ctx context.Context, q Query, userIDs []string) (*History, error) {
	key := historyQuery{q, strings.Join(userIDs, "\n")}
	return r.pasts.histories.Do(ctx, key, func(ctx context.Context) (h *History, err error) {
		if len(userIDs) == 0 {
			if userIDs, err = r.leaders(ctx, q); err != nil {
				return nil, err
			}
		}
		err = r.pasts.inTurn(q, func() error {
			h, err = r.foldHistory(ctx, q, userIDs)
			return err
		})
		if err != nil {
			return nil, err
		}
		byUser, err := r.profiles.ForPage(ctx, h.Contest, userIDs)
		for i := range h.Users {
			h.Users[i].Nickname = byUser[h.Users[i].UserID].Nickname
		}
		return h, err
	})
}

func (r *Reader) leaders(ctx context.Context, q Query) (userIDs []string, err error) {
	q.Tasks, q.Metadata = false, false
	page, err := r.Read(ctx, q, ranking.Window{Limit: historyTop})
	for i := 0; err == nil && i < len(page.Rows); i++ {
		userIDs = append(userIDs, page.Rows[i].UserID)
	}
	return userIDs, err
}

func (r *Reader) foldHistory(ctx context.Context, q Query, userIDs []string) (*History, error) {
	h := new(History)
	before := ranking.Instant(math.MaxInt64)
	if q.IsPast {
		before = q.AsOf
	}
	var agreed Consensus
	for p, own := range q.partitions.Split(userIDs) {
		if len(own) == 0 && p > 0 { // An empty history still needs the contest.
			continue
		}
		past, found, err := r.foldUsers(ctx, q.OfPartition(p), own)
		if err == nil {
			err = agreed.Add(past.Partition, past.Board)
		}
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			h.Users = append(h.Users, UserHistory{UserID: e.UserID, Points: past.History(e.UserID, before)})
		}
	}
	h.Contest, _ = agreed.Subject()
	slices.SortFunc(h.Users, func(a, b UserHistory) int {
		return slices.Index(userIDs, a.UserID) - slices.Index(userIDs, b.UserID)
	})
	return h, nil
}

// foldUsers returns the past of those of the users who are on a board, and their entries.
func (r *Reader) foldUsers(
	ctx context.Context, q Query, userIDs []string,
) (past *ranking.Past, found []ranking.Entry, err error) {
	err = r.WithBoard(ctx, q, store.SlowTimeout, func(st *repository.Standing) (err error) {
		if err := st.Partition.CheckPast(); err != nil {
			return err
		}
		if q.IsPast {
			if err := st.Partition.CheckKept("as_of", q.AsOf, r.store.Now()); err != nil {
				return err
			}
		}
		if found, err = st.Find(userIDs); err != nil {
			return err
		}
		onBoard := make([]string, len(found))
		for i, e := range found {
			onBoard[i] = e.UserID
		}
		builder := new(ranking.Past).Extend(st.Partition, st.Board)
		if err := st.EachLogOf(onBoard, r.pasts.addTo(builder, st)); err != nil {
			return err
		}
		past, err = buildPast(builder, st)
		return err
	})
	return past, found, err
}

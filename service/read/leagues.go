package read

import (
	"context"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// maxSharedSeats is how many readers' seats one query finds.
const maxSharedSeats = 100

// leagueBoards has the board of each user's league.
type leagueBoards = map[string]ranking.Board

// withLeague turns LeagueOf into the id of that league. A seat never moves, so it need not be read with the board.
func (r *Reader) withLeague(ctx context.Context, q Query) (Query, error) {
	userID := q.LeagueOf
	if userID == "" {
		return q, nil
	}
	q.LeagueOf = ""
	whole := q.OfPartition(q.partitions.OfUser(userID))
	whole.OfLeagues = true
	find := func(ctx context.Context, userIDs []string) (leagueBoards, error) {
		return r.findLeagues(ctx, whole, userIDs)
	}
	found, _, err := r.seats.Do(ctx, whole, []string{userID}, 1.0/maxSharedSeats, find)
	board, isSeated := found[userID]
	if err == nil && !isSeated {
		err = ranking.NoSeat(userID)
	}
	q.League, q.Period = board.LeagueID(), ""
	return q, err
}

// findLeagues shows the public only the seats of those whom it can see. It would otherwise
// learn who is hidden, and who has begun to play behind a freeze.
func (r *Reader) findLeagues(ctx context.Context, q Query, userIDs []string) (found leagueBoards, err error) {
	err = r.store.ReadOptimistically(ctx, q.ContestID, func(snapshot *repository.Snapshot) error {
		board, err := r.chooseBoard(q, snapshot.Partition)
		if err != nil {
			return err
		}
		leagues, err := snapshot.SeatsOf(board, userIDs, !q.Trusted)
		found = make(leagueBoards, len(leagues))
		for id, league := range leagues {
			board.League = league
			found[id] = board
		}
		return err
	})
	return found, err
}

// leaguePartition returns the one partition that a query's league is in, if there is just one.
func (q Query) leaguePartition() (int, bool) {
	if q.League == "" {
		return 0, false
	}
	board, _ := ranking.ParseLeagueID(q.League) // A bad id is refused when the board is chosen.
	return board.League.PartitionAmong(q.partitions)
}

// Leagues are some of those that have entries in one period.
type Leagues struct {
	Contest *ranking.Partition
	Board   ranking.Board // of the period
	List    []repository.LeagueTotal
	More    bool
}

// A LeagueFilter chooses among the leagues of a period.
type LeagueFilter = repository.LeagueFilter

// Leagues lists up to limit leagues, as the reader may see them.
func (r *Reader) Leagues(ctx context.Context, q Query, f LeagueFilter, limit int) (leagues Leagues, err error) {
	q.OfLeagues = true
	err = r.Routed(ctx, q, func(q Query) error {
		lists := make([][]repository.LeagueTotal, q.partitions.Count())
		agreed, err := r.onEachPartition(ctx, q, func(p int, st *repository.Standing) (err error) {
			if q.IsPast {
				return ranking.InvalidField("as_of", "is only for one league at a time")
			}
			lists[p], err = st.Leagues(f, limit+1)
			return err
		})
		if err != nil {
			return err
		}
		totals := map[ranking.League]int64{} // A copy spreads the leagues of its original over partitions.
		for _, own := range slices.Concat(lists...) {
			totals[own.League] += own.Total
		}
		leagues = Leagues{More: len(totals) > limit}
		leagues.Contest, leagues.Board = agreed.Subject()
		for _, league := range slices.Sorted(maps.Keys(totals))[:min(limit, len(totals))] {
			leagues.List = append(leagues.List, repository.LeagueTotal{League: league, Total: totals[league]})
		}
		return nil
	})
	return leagues, err
}

type seatBatches = store.BatchedCalls[Query, string, leagueBoards]

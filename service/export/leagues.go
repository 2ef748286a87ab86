package export

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// An export by league takes the way of partitions.go, whatever their number: its entries are ordered by league first.

// copyLeagues is [copyBoard] for all the leagues of a period's board. A user has the same cells in both.
func copyLeagues(st *repository.Standing, c chunk, save func([]copiedEntry) bool) error {
	for f := (repository.LeagueFilter{Tier: c.tier}); ; {
		entries, leagues, err := st.LeagueEntries(f)
		if err != nil || len(entries) == 0 {
			return err
		}
		f.After = leagues[len(leagues)-1]
		for len(entries) > 0 {
			size := min(len(entries), c.limit())
			copied, err := withDetails(st, c.query, entries[:size])
			for i := range copied {
				copied[i].League = leagues[i]
			}
			if err != nil || !save(copied) {
				return err
			}
			entries, leagues = entries[size:], leagues[size:]
		}
	}
}

// exportLeagues emits chunks of whole leagues, each ranked by itself.
func (e *Exporter) exportLeagues(ctx context.Context, queue mergeQueue, c chunk, emit func(chunk) bool) (err error) {
	for ; ; c.offset += int64(len(c.Entries)) {
		c.clearDetails()
		c.Run, c.leagues = ranking.Run{}, nil
		for len(c.Entries) < c.limit() && len(queue) > 0 {
			league := queue.next().League
			var entries []ranking.Entry
			for len(queue) > 0 && queue.next().League == league {
				best, err := queue.pop()
				if err != nil {
					return err
				}
				c.addDetails(best)
				entries = append(entries, best.Entry)
				c.leagues = append(c.leagues, league)
			}
			c.Entries = append(c.Entries, c.contest.Ties.Run(entries, 0, 0, int64(len(entries))).Entries...)
		}
		c.More = len(queue) > 0
		c.profiles, err = e.profiles.Uncached(ctx, c.contest, read.UsersIn(&c.Run))
		if err != nil || !emit(c) || !c.More {
			return err
		}
	}
}

// leagueOf returns the id and the tier of the league of one of the chunk's entries, in an export by league.
func (c *chunk) leagueOf(i int) (id, tier string) {
	if c.leagues == nil {
		return "", ""
	}
	return ranking.Board{Period: c.board.Period, League: c.leagues[i]}.LeagueID(), c.leagues[i].Tier()
}

package repository

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A league is small, and a contest may have 100,000 of them. So a league's board is only its rows in
// board_scores, which are read whole. It has no row in boards, no ranges, and no place in memory or Redis.

// loadLeagues reads the boards of leagues that the snapshot has not loaded yet.
func (s *Snapshot) loadLeagues(boards []ranking.Board) error {
	byName := map[string]*ranking.Prefix{}
	var names []string
	for _, b := range boards {
		if b.League == "" || s.leagues[b] != nil {
			continue
		}
		if s.leagues == nil {
			s.leagues = map[ranking.Board]*ranking.Prefix{}
		}
		s.leagues[b] = &ranking.Prefix{}
		byName[b.String()] = s.leagues[b]
		names = append(names, b.String())
	}
	for chunk := range slices.Chunk(names, maxListItems) {
		err := s.eachLeagueEntry(where("board IN ?", chunk), func(board []byte, e ranking.Entry) {
			league := byName[string(board)]
			league.Entries = append(league.Entries, e)
			league.Of++
		})
		if err != nil {
			return err
		}
	}
	for _, league := range byName {
		slices.SortFunc(league.Entries, byKey)
	}
	return nil
}

func byKey(a, b ranking.Entry) int { return a.Compare(b.Key) }

func (s *Snapshot) eachLeagueEntry(rest condition, visit func(board []byte, e ranking.Entry)) error {
	statement := "SELECT board, user_id, score, tiebreak FROM " + s.db.using("board_scores", "board_scores_by_rank") +
		" WHERE contest_id = ? AND ?"
	var board sql.RawBytes
	var row entryRow
	return eachRow(s.sql.Raw(statement, s.Partition.ID, rest), func(rows *sql.Rows) error {
		err := rows.Scan(&board, &row.userID, &row.score, &row.tiebreak)
		if err == nil {
			visit(board, row.entry())
		}
		return err
	})
}

// moveInLeague applies a change to a league, if the transaction has loaded it.
func (tx *Tx) moveInLeague(change ranking.BoardChange) {
	league := tx.leagues[change.Board]
	if league == nil {
		return
	}
	entries := slices.DeleteFunc(slices.Clone(league.Entries), func(e ranking.Entry) bool {
		return slices.Contains(change.Removed, e)
	})
	entries = append(entries, change.Added...)
	slices.SortFunc(entries, byKey)
	tx.leagues[change.Board] = &ranking.Prefix{Entries: entries, Of: int64(len(entries))}
}

// LeagueFilter selects some of the leagues of a period.
type LeagueFilter struct {
	Tier  *string // nil for all
	After ranking.League
}

// leaguesWhere matches the boards of leagues in the standing's view and period.
func (st *Standing) leaguesWhere(f LeagueFilter) condition {
	prefix := st.Board.LeaguesPrefix()
	after := prefix + string(f.After)
	if f.Tier != nil {
		prefix += ranking.LeaguesOf(*f.Tier)
	}
	return where("board > ? AND board < ?", max(after, prefix), pastPrefix(prefix))
}

// A LeagueTotal is a league and how many entries it has.
type LeagueTotal struct {
	League ranking.League
	Total  int64
}

// Leagues lists up to limit leagues that have entries in the standing's view and period, in order.
func (st *Standing) Leagues(f LeagueFilter, limit int) (list []LeagueTotal, err error) {
	query := st.from("board_scores", "board_scores_by_rank").Where(st.leaguesWhere(f)).
		Select("board, COUNT(*)").Group("board").Order("board").Limit(limit)
	err = eachRow(query, func(rows *sql.Rows) error {
		var board string
		var total int64
		err := rows.Scan(&board, &total)
		list = append(list, LeagueTotal{ranking.ParseBoard(board).League, total})
		return err
	})
	return list, err
}

// LeagueEntries returns the entries of the next few leagues, each league whole and best first, and the league of each.
func (st *Standing) LeagueEntries(f LeagueFilter) (entries []ranking.Entry, leagues []ranking.League, err error) {
	const limit = 4 * ranking.MaxLeagueSize
	prefix := st.Board.LeaguesPrefix()
	rest := where("? ORDER BY board, "+bestFirst+" LIMIT ?", st.leaguesWhere(f), limit)
	err = st.eachLeagueEntry(rest, func(board []byte, e ranking.Entry) {
		entries = append(entries, e)
		leagues = append(leagues, ranking.League(strings.TrimPrefix(string(board), prefix)))
	})
	whole := len(entries)
	if whole == limit { // The last league may go on.
		whole = slices.Index(leagues, leagues[limit-1])
	}
	return entries[:whole], leagues[:whole], err
}

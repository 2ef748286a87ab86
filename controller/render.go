package controller

import (
	"strconv"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// Boards are encoded by hand: they are the one reply with many rows, and
// reflection for each row would cost more than reading it did.

const typicalRowBytes = 128

func renderPage(p *read.Page) *payload {
	b := appendBoard(make([]byte, 0, typicalRowBytes*(2+len(p.Rows))), p)
	if p.More {
		b = wire.AppendString(append(b, `,"next_cursor":`...), p.Rows[len(p.Rows)-1].Cursor())
	}
	b = appendRows(append(b, `,"entries":`...), p.Contest, p.Rows)
	return newPayload(append(b, "}\n"...))
}

// renderRank writes one of a page's rows, and perhaps all as its neighbours.
func renderRank(p *read.Page, own *read.Row, neighbors bool) *payload {
	b := appendBoard(make([]byte, 0, typicalRowBytes*(2+len(p.Rows))), p)
	b = own.AppendJSON(append(b, `,"entry":`...), p.Contest)
	b = append(b, `,"top_percent":`...)
	if own.IsUnranked() {
		b = append(b, "null"...)
	} else {
		b = ranking.TopPercent(own.Rank, p.Total-p.Unranked).Append(b)
	}
	if neighbors {
		b = appendRows(append(b, `,"neighbors":`...), p.Contest, p.Rows)
	}
	return newPayload(append(b, "}\n"...))
}

// appendBoard opens an object with the fields that every read of a board has.
func appendBoard(b []byte, p *read.Page) []byte {
	b = wire.AppendString(append(b, `{"contest_id":`...), p.Contest.ID)
	if p.Period != "" {
		b = wire.AppendString(append(b, `,"period":`...), p.Period)
	}
	if p.Board.League != "" {
		b = wire.AppendString(append(b, `,"league":`...), p.Board.LeagueID())
		b = wire.AppendString(append(b, `,"tier":`...), p.Board.League.Tier())
	}
	if start, end, ok := p.Contest.PeriodBounds(p.Board); ok {
		b = append(start.Append(append(b, `,"period_starts_at":"`...)), '"')
		b = append(end.Append(append(b, `,"period_ends_at":"`...)), '"')
	}
	if revision := p.Contest.Revision(p.Board); revision > 0 {
		b = strconv.AppendInt(append(b, `,"final":true,"revision":`...), revision, 10)
	}
	return strconv.AppendInt(append(b, `,"total":`...), p.Total, 10)
}

func appendRows(b []byte, c *ranking.Partition, rows []read.Row) []byte {
	b = append(b, '[')
	for i := range rows {
		if i > 0 {
			b = append(b, ',')
		}
		b = rows[i].AppendJSON(b, c)
	}
	return append(b, ']')
}

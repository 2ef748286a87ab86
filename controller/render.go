package controller

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/leaderboard-dev/leaderboard/controller/internal/payload"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

// Boards are written by hand: they are the one reply with many rows, and
// reflection for each row would cost more than reading it did.

const typicalRowBytes = 128

func renderPage(p *service.Page) *payload.Body {
	b := appendBoard(make([]byte, 0, typicalRowBytes*(2+len(p.Rows))), p)
	if p.More {
		b = appendString(append(b, `,"next_cursor":`...), p.Rows[len(p.Rows)-1].Cursor())
	}
	b = appendRows(append(b, `,"entries":`...), p.Contest, p.Rows)
	return payload.New(append(b, "}\n"...))
}

// renderRank writes one of a page's rows, and perhaps all as its neighbours.
func renderRank(p *service.Page, own *service.Row, neighbors bool) *payload.Body {
	b := appendBoard(make([]byte, 0, typicalRowBytes*(2+len(p.Rows))), p)
	b = appendRow(append(b, `,"entry":`...), p.Contest, own)
	b = ranking.TopPercent(own.Rank, p.Total).Append(append(b, `,"top_percent":`...))
	if neighbors {
		b = appendRows(append(b, `,"neighbors":`...), p.Contest, p.Rows)
	}
	return payload.New(append(b, "}\n"...))
}

// appendBoard opens an object with the fields that every read of a board has.
func appendBoard(b []byte, p *service.Page) []byte {
	b = appendString(append(b, `{"contest_id":`...), p.Contest.ID)
	if p.Period != "" {
		b = appendString(append(b, `,"period":`...), p.Period)
	}
	if start, end, ok := p.Contest.PeriodBounds(p.Board); ok {
		b = append(start.Append(append(b, `,"period_starts_at":"`...)), '"')
		b = append(end.Append(append(b, `,"period_ends_at":"`...)), '"')
	}
	if p.Contest.IsFinal(p.Board) {
		b = append(b, `,"final":true`...)
	}
	return strconv.AppendInt(append(b, `,"total":`...), p.Total, 10)
}

func appendRows(b []byte, c *ranking.Contest, rows []service.Row) []byte {
	b = append(b, '[')
	for i := range rows {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendRow(b, c, &rows[i])
	}
	return append(b, ']')
}

func appendRow(b []byte, c *ranking.Contest, r *service.Row) []byte {
	b = strconv.AppendInt(append(b, `{"rank":`...), r.Rank, 10)
	b = appendString(append(b, `,"user_id":`...), r.UserID)
	b = c.Points(r.Score).Append(append(b, `,"score":`...))
	b = strconv.AppendInt(append(b, `,"penalty":`...), r.Penalty, 10)
	b = append(r.AchievedAt.Append(append(b, `,"achieved_at":"`...)), '"')
	if r.Profile.Nickname != "" {
		b = appendString(append(b, `,"nickname":`...), r.Profile.Nickname)
	}
	if r.Profile.AvatarURL != "" {
		b = appendString(append(b, `,"avatar_url":`...), r.Profile.AvatarURL)
	}
	if r.Metadata != "" {
		b = append(append(b, `,"metadata":`...), r.Metadata...)
	}
	if r.Cells != nil {
		b = appendCells(append(b, `,"tasks":`...), c, r)
	}
	return append(b, '}')
}

func appendCells(b []byte, c *ranking.Contest, r *service.Row) []byte {
	b, cells := append(b, '{'), r.Cells
	for i, task := range slices.Sorted(maps.Keys(cells)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = c.Points(cells[task].Score).Append(append(appendString(b, task), `:{"score":`...))
		b = strconv.AppendInt(append(b, `,"penalty":`...), cells[task].Penalty, 10)
		b = strconv.AppendInt(append(b, `,"attempts":`...), cells[task].Attempts, 10)
		if pending := c.PendingIn(cells[task]); pending > 0 {
			b = strconv.AppendInt(append(b, `,"pending":`...), pending, 10)
		}
		if r.Totals[task].First == r.UserID {
			b = append(b, `,"first":true`...)
		}
		b = append(b, '}')
	}
	return append(b, '}')
}

func appendString(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // fails only on bad UTF-8, which it replaces
	return b
}

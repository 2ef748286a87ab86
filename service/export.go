package service

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/budget"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

const (
	// maxPublicExport is the largest board that can be exported without a key.
	maxPublicExport = 10_000
	// maxExports run at once, since each holds a snapshot and fills a file.
	// Only maxPublicExports of them may be for callers without a key.
	maxExports       = 4
	maxPublicExports = 2
	exportTimeout    = 30 * time.Minute
	exportChunk      = 2000
)

// An ExportFormat is a way to write a whole standing.
type ExportFormat string

// The formats.
const (
	CSV     ExportFormat = "csv"
	CTFtime ExportFormat = "ctftime"
)

type exportSlots struct{ all, public *budget.Budget }

func newExportSlots() exportSlots {
	return exportSlots{all: budget.New(maxExports), public: budget.New(maxPublicExports)}
}

// ExportWithBOM is [Service.Export] with a byte order mark first, by which Excel
// knows that a CSV file is UTF-8.
func (s *Service) ExportWithBOM(ctx context.Context, q BoardQuery, format ExportFormat, w io.Writer) error {
	if format != CSV {
		return ranking.InvalidField("bom", "is only for the format csv")
	}
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	return s.Export(ctx, q, format, w)
}

// Export writes a whole board as it is at one moment. The snapshot stays open
// until the last row is written, so w should be a file and not a slow client.
func (s *Service) Export(ctx context.Context, q BoardQuery, format ExportFormat, w io.Writer) error {
	if !q.Trusted {
		slot, ok := s.exports.public.Claim(nil, 1)
		if !ok {
			return ranking.Busy.Errorf("too_many_exports", "%d exports without a key are under way; try again shortly", maxPublicExports)
		}
		defer slot.Release()
	}
	slot, ok := s.exports.all.Claim(nil, 1)
	if !ok {
		return ranking.Busy.Errorf("too_many_exports", "%d exports are under way; try again shortly", maxExports)
	}
	defer slot.Release()
	out := bufio.NewWriter(w)
	write := map[ExportFormat]func(*bufio.Writer, *Page, bool) error{CSV: writeCSV, CTFtime: writeCTFtime}[format]
	if write == nil {
		return ranking.InvalidField("format", "must be csv or ctftime")
	}
	var stopped error // kept apart, so that a full disk is not blamed on the database
	err := s.readBoard(ctx, q, exportTimeout, func(st *repository.Standing) error {
		if st.Total() > maxPublicExport && !q.Trusted {
			return ranking.NeedsReadKey("an export of more than 10,000 entries")
		}
		for offset, more := int64(0), true; more && stopped == nil; offset += exportChunk {
			page, err := s.exportPage(ctx, st, offset)
			if err != nil {
				return err
			}
			if more, stopped = page.More, context.Cause(ctx); stopped == nil {
				stopped = write(out, page, offset == 0)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if stopped != nil {
		return stopped
	}
	return out.Flush()
}

// exportPage goes around the memory of profiles, which a whole board would flush.
func (s *Service) exportPage(ctx context.Context, st *repository.Standing, offset int64) (*Page, error) {
	run, err := st.Contest.Ties.Select(st, ranking.Window{Offset: offset, Limit: exportChunk})
	page := newPage(st.Contest, "", st.Total(), run)
	if err != nil || len(page.Rows) == 0 {
		return page, err
	}
	profiles, err := s.readProfilesInTurn(ctx, s.lookups, st.Contest.ID, page.userIDs())
	page.decorate(profiles, nil)
	return page, err
}

func writeCSV(w *bufio.Writer, page *Page, first bool) error {
	var records [][]string
	if first {
		records = append(records, results.ExportColumns)
	}
	for _, r := range page.Rows {
		records = append(records, []string{
			strconv.FormatInt(r.Rank, 10), results.AsText(r.UserID), results.AsText(r.Profile.Nickname),
			page.Contest.Points(r.Score).String(), strconv.FormatInt(r.Penalty, 10), r.AchievedAt.String(),
		})
	}
	return csv.NewWriter(w).WriteAll(records)
}

type ctftimeTeam struct {
	Pos   int64           `json:"pos"`
	Team  string          `json:"team"`
	Score ranking.Decimal `json:"score"`
}

func writeCTFtime(w *bufio.Writer, page *Page, first bool) error {
	var text []byte
	if first {
		text = []byte(`{"standings":[`)
	}
	for i, r := range page.Rows {
		if !first || i > 0 {
			text = append(text, ',')
		}
		team, err := json.Marshal(ctftimeTeam{r.Rank, cmp.Or(r.Profile.Nickname, r.UserID), page.Contest.Points(r.Score)})
		if err != nil {
			return err
		}
		text = append(append(text, '\n'), team...)
	}
	if !page.More {
		text = append(text, "\n]}\n"...)
	}
	_, err := w.Write(text)
	return err
}

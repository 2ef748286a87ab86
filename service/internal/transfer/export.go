package transfer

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
	"github.com/leaderboard-dev/leaderboard/service/internal/profiles"
	"github.com/leaderboard-dev/leaderboard/service/internal/read"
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

// An Exporter writes boards to files.
type Exporter struct {
	reader             *read.Reader
	profiles           *profiles.Profiles
	slots, publicSlots *budget.Budget
}

// NewExporter returns an instance's Exporter.
func NewExporter(r *read.Reader, p *profiles.Profiles) *Exporter {
	return &Exporter{reader: r, profiles: p, slots: budget.New(maxExports), publicSlots: budget.New(maxPublicExports)}
}

// ExportWithBOM is [Exporter.Export] with a byte order mark first, by which Excel
// knows that a CSV file is UTF-8.
func (e *Exporter) ExportWithBOM(ctx context.Context, q read.Query, format ExportFormat, w io.Writer) error {
	if format != CSV {
		return ranking.InvalidField("bom", "is only for the format csv")
	}
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	return e.Export(ctx, q, format, w)
}

// Export writes a whole board as it is at one moment. The snapshot stays open
// until the last row is written, so w should be a file and not a slow client.
func (e *Exporter) Export(ctx context.Context, q read.Query, format ExportFormat, w io.Writer) error {
	if !q.Trusted {
		slot, ok := e.publicSlots.Claim(nil, 1)
		if !ok {
			return ranking.Busy.Errorf("too_many_exports", "%d exports without a key are under way; try again shortly", maxPublicExports)
		}
		defer slot.Release()
	}
	slot, ok := e.slots.Claim(nil, 1)
	if !ok {
		return ranking.Busy.Errorf("too_many_exports", "%d exports are under way; try again shortly", maxExports)
	}
	defer slot.Release()
	out := bufio.NewWriter(w)
	writeChunk := map[ExportFormat]func(*bufio.Writer, *read.Page, bool) error{CSV: writeCSV, CTFtime: writeCTFtime}[format]
	if writeChunk == nil {
		return ranking.InvalidField("format", "must be csv or ctftime")
	}
	var stopped error // This is kept apart, so that a full disk is not blamed on the database.
	err := e.reader.WithBoard(ctx, q, exportTimeout, func(st *repository.Standing) error {
		if st.Total() > maxPublicExport && !q.Trusted {
			return ranking.NeedsReadKey("an export of more than 10,000 entries")
		}
		for offset, more := int64(0), true; more && stopped == nil; offset += exportChunk {
			page, err := e.readChunk(ctx, st, offset)
			if err != nil {
				return err
			}
			more, stopped = page.More, context.Cause(ctx)
			if stopped == nil {
				stopped = writeChunk(out, page, offset == 0)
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

func (e *Exporter) readChunk(ctx context.Context, st *repository.Standing, offset int64) (*read.Page, error) {
	run, err := st.Contest.Ties.Select(st, ranking.Window{Offset: offset, Limit: exportChunk})
	page := &read.Page{Contest: st.Contest, More: run.More}
	if err != nil || len(run.Entries) == 0 {
		return page, err
	}
	userIDs := make([]string, len(run.Entries))
	for i, entry := range run.Entries {
		userIDs[i] = entry.UserID
	}
	byUser, err := e.profiles.ForExport(ctx, st.Contest.ID, userIDs)
	for _, entry := range run.Entries {
		page.Rows = append(page.Rows, read.Row{Ranked: entry, Profile: byUser[entry.UserID]})
	}
	return page, err
}

func writeCSV(w *bufio.Writer, page *read.Page, first bool) error {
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

func writeCTFtime(w *bufio.Writer, page *read.Page, first bool) error {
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

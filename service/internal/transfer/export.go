package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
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
	writeChunk := map[ExportFormat]func(*bufio.Writer, chunk) error{CSV: writeCSV, CTFtime: writeCTFtime}[format]
	if writeChunk == nil {
		return ranking.InvalidField("format", "must be csv or ctftime")
	}
	if q.Metadata && format != CSV {
		return ranking.InvalidField("metadata", "is only for the format csv")
	}
	var stopped error // This is kept apart, so that a full disk is not blamed on the database.
	err := e.reader.WithBoard(ctx, q, exportTimeout, func(st *repository.Standing) error {
		if st.Total() > maxPublicExport && !q.Trusted {
			return ranking.NeedsReadKey("an export of more than 10,000 entries")
		}
		for offset, more := int64(0), true; more && stopped == nil; offset += exportChunk {
			c, err := e.readChunk(ctx, q, st, offset)
			if err != nil {
				return err
			}
			more, stopped = c.More, context.Cause(ctx)
			if stopped == nil {
				stopped = writeChunk(out, c)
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

// A chunk is the next rows of an export.
type chunk struct {
	ranking.Run
	contest  *ranking.Contest
	profiles profiles.ByUser
	metadata map[int64]ranking.Metadata // by seq; nil unless it was asked for
	first    bool
}

func (e *Exporter) readChunk(ctx context.Context, q read.Query, st *repository.Standing, offset int64) (c chunk, err error) {
	c = chunk{contest: st.Contest, first: offset == 0}
	c.Run, err = st.Contest.Ties.Select(st, ranking.Window{Offset: offset, Limit: exportChunk})
	if err == nil {
		c.profiles, err = e.profiles.Uncached(ctx, st.Contest.ID, read.UsersIn(&c.Run))
	}
	if err == nil && q.Metadata {
		c.metadata, err = st.Metadata(read.SeqsIn(c.Run))
	}
	return c, err
}

func writeCSV(w *bufio.Writer, c chunk) error {
	var records [][]string
	add := func(record []string, metadata string) {
		if c.metadata != nil {
			record = append(slices.Clip(record), metadata)
		}
		records = append(records, record)
	}
	if c.first {
		add(results.ExportColumns, "metadata")
	}
	for _, r := range c.Entries {
		add([]string{
			strconv.FormatInt(r.Rank, 10), results.AsText(r.UserID), results.AsText(c.profiles[r.UserID].Nickname),
			c.contest.Points(r.Score).String(), strconv.FormatInt(r.Penalty, 10), r.AchievedAt.String(),
		}, string(c.metadata[r.Seq]))
	}
	return csv.NewWriter(w).WriteAll(records)
}

type ctftimeTeam struct {
	Pos   int64           `json:"pos"`
	Team  string          `json:"team"`
	Score ranking.Decimal `json:"score"`
}

func writeCTFtime(w *bufio.Writer, c chunk) error {
	var text []byte
	if c.first {
		text = []byte(`{"standings":[`)
	}
	for i, r := range c.Entries {
		if !c.first || i > 0 {
			text = append(text, ',')
		}
		team, err := json.Marshal(ctftimeTeam{r.Rank, cmp.Or(c.profiles[r.UserID].Nickname, r.UserID), c.contest.Points(r.Score)})
		if err != nil {
			return err
		}
		text = append(append(text, '\n'), team...)
	}
	if !c.More {
		text = append(text, "\n]}\n"...)
	}
	_, err := w.Write(text)
	return err
}

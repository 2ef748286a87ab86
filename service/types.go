package service

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/service/internal/audit"
	"github.com/leaderboard-dev/leaderboard/service/internal/clics"
	"github.com/leaderboard-dev/leaderboard/service/internal/contests"
	"github.com/leaderboard-dev/leaderboard/service/internal/live"
	"github.com/leaderboard-dev/leaderboard/service/internal/read"
	"github.com/leaderboard-dev/leaderboard/service/internal/trace"
	"github.com/leaderboard-dev/leaderboard/service/internal/transfer"
	"github.com/leaderboard-dev/leaderboard/service/internal/write"
)

// The types of the Service's methods. Each is documented where it is declared.
type (
	BoardQuery    = read.Query
	Source        = read.Source
	Page          = read.Page
	Row           = read.Row
	Tasks         = read.Tasks
	Sought        = read.Sought
	Found         = read.Found
	History       = read.History
	Followed      = clics.Summary
	Body          = read.Body
	Receipt       = write.Receipt
	PartlyCounted = write.PartlyCounted
	FeedQuery     = live.FeedQuery
	Copy          = contests.Copy
	Audit         = audit.Audit
	ExportFormat  = transfer.ExportFormat
	Import        = transfer.Import
	ImportOptions = transfer.ImportOptions
	BadRows       = transfer.BadRows
	Loaded        = transfer.Loaded
	Trace         = trace.Trace
	CacheStatus   = trace.CacheStatus
)

// The values of [Source], [CacheStatus] and [ExportFormat].
const (
	FromScan   = read.FromScan
	FromIndex  = read.FromIndex
	FromMiss   = read.FromMiss
	FromZSet   = read.FromZSet
	FromCache  = read.FromCache
	FromCount  = read.FromCount
	FromRanges = read.FromRanges

	Hit    = trace.Hit
	Miss   = trace.Miss
	Bypass = trace.Bypass

	CSV     = transfer.CSV
	CTFtime = transfer.CTFtime
	CLICS   = transfer.CLICS
)

const (
	// GameContest is the contest behind the game API.
	GameContest = contests.GameContest
	// MaxFeedWait is the longest that a reader may wait for an event.
	MaxFeedWait = live.MaxFeedWait
	// MaxListedRows is how many bad rows an import lists. It counts them all.
	MaxListedRows = transfer.MaxListedRows
)

// WithTrace returns a context whose costs in Redis and the database are added to t.
func WithTrace(ctx context.Context, t *Trace) context.Context { return trace.With(ctx, t) }

// RenderOnce returns render(p), and keeps it for the other requests that share the page.
func RenderOnce[T any](p *Page, render func(*Page) T) T { return read.RenderOnce(p, render) }

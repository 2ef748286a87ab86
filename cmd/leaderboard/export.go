package main

import (
	"context"
	"io"
	"os"

	"github.com/leaderboard-dev/leaderboard/internal/scratch"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/export"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

type exportCommand struct {
	Contest  string        `required:"" placeholder:"ID" help:"The contest."`
	Format   export.Format `enum:"csv,html,jsonl,ctftime,clics" default:"csv" help:"csv, html (to print), jsonl (for programs: ids are exact), ctftime or clics."`
	Period   string        `help:"One period's board, such as 2026-W34 or month."`
	Division string        `help:"One division's board."`
	Task     string        `help:"One task's board."`
	League   string        `placeholder:"ID" help:"One league's board."`
	By       string        `enum:",league" default:"" placeholder:"league" help:"The standings of all the leagues of a period, in csv or jsonl."`
	AsOf     string        `placeholder:"TIME" help:"Count only the scores before this time, in RFC 3339."`
	Metadata bool          `help:"Add the metadata of each entry's score, in csv or jsonl."`
	Tasks    bool          `help:"Add each entry's result on every task, in csv or jsonl. The format html always has them."`
	Live     bool          `help:"See through a freeze."`
	BOM      bool          `name:"bom" help:"Begin a CSV file with a byte order mark, so that Excel reads it as UTF-8."`
	storeFlags
}

func (*exportCommand) Help() string {
	return "Example:\n\n  leaderboard export --contest spring --live > final.csv"
}

// Run goes through a file, so that a slow pipe holds no snapshot open and a
// failure prints nothing.
func (c *exportCommand) Run(ctx context.Context) error {
	file, err := scratch.New()
	if err != nil {
		return err
	}
	defer file.Close()
	filter := ranking.Filter{Period: c.Period, Division: c.Division, Task: c.Task, League: c.League, Live: c.Live}
	q := read.Query{ContestID: c.Contest, Filter: filter, Trusted: true, Metadata: c.Metadata}
	q.Tasks = c.Tasks || c.Format == export.HTML
	q.IsPast = c.AsOf != ""
	if q.IsPast {
		if q.AsOf, err = ranking.ParseInstant("--as-of", c.AsOf); err != nil {
			return err
		}
	}
	err = c.run(ctx, func(svc *service.Service) error {
		return svc.Exporter.Export(ctx, q, export.FileType{Format: c.Format, BOM: c.BOM, ByLeague: c.By != ""}, file)
	})
	if err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(os.Stdout, file)
	return err
}

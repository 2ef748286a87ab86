package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/results"
	"github.com/leaderboard-dev/leaderboard/service/scratch"
)

type importCommand struct {
	File        string `arg:"" help:"A CSV, TSV, JSON Lines or xlsx file, or - for standard input."`
	Contest     string `required:"" placeholder:"ID" help:"The contest, which must exist."`
	DryRun      bool   `help:"Check the file and load nothing."`
	SkipInvalid bool   `help:"Load the good rows and list the bad. Without it, one bad row loads nothing."`

	UserColumn     string `group:"Columns" placeholder:"NAME" help:"The user's id (default: user_id)."`
	ScoreColumn    string `group:"Columns" placeholder:"NAME" help:"A number, or a time such as 1:37.304 (default: score)."`
	PenaltyColumn  string `group:"Columns" placeholder:"NAME" help:"The penalty (default: penalty, if there is one)."`
	TaskColumn     string `group:"Columns" placeholder:"NAME" help:"The task (default: task, if there is one)."`
	AtColumn       string `group:"Columns" placeholder:"NAME" help:"When the score was made (default: at, if there is one)."`
	EventIDColumn  string `group:"Columns" placeholder:"NAME" name:"event-id-column" help:"The score's own id (default: event_id, if there is one)."`
	ReplacesColumn string `group:"Columns" placeholder:"NAME" help:"The event_id of a score to void (default: replaces, if there is one)."`
	NicknameColumn string `group:"Columns" placeholder:"NAME" help:"The name to show (default: nickname, if there is one)."`

	Delimiter   string `group:"Format" placeholder:"CHAR" help:"One character, or tab (default: whichever of , ; tab | yields the header)."`
	Encoding    string `group:"Format" placeholder:"NAME" help:"Of text that is not UTF-8 and has no BOM, such as windows-1252."`
	Sheet       string `group:"Format" placeholder:"NAME" help:"Of a workbook (default: the one that has the header)."`
	DecimalMark string `group:"Format" placeholder:"MARK" enum:",point,comma" default:"" help:"point or comma: settles 1,234."`
	DateOrder   string `group:"Format" placeholder:"ORDER" enum:",dmy,mdy,ymd" default:"" help:"dmy, mdy or ymd: settles 03/04/2026."`
	TimeZone    string `group:"Format" placeholder:"ZONE" help:"Of times that have none, such as Europe/Paris (default: the contest's time_zone)."`
	KeepTotals  bool   `group:"Format" help:"Take a row whose user is Total, Sum or the like for a result."`
	storeFlags
}

func (*importCommand) Help() string {
	return `Every row is checked before any is loaded. The same file counts once however often it is imported, so an interrupted import can be run again.

Examples:

  leaderboard import results.csv --contest spring --dry-run
  leaderboard import race.xlsx --contest race --user-column Bib --score-column Time
  leaderboard import old.csv --contest club --encoding windows-1250 --skip-invalid
  gunzip -c scores.jsonl.gz | leaderboard import - --contest arcade`
}

func (c *importCommand) Run(ctx context.Context) error {
	return c.run(ctx, func(svc *service.Service) error {
		contest, err := svc.Contest(ctx, c.Contest)
		if err != nil {
			return err
		}
		options, err := c.options(contest)
		if err != nil {
			return err
		}
		return withContent(c.File, func(content *io.SectionReader) error {
			file, err := results.Open(content, options)
			if err != nil {
				return err
			}
			defer file.Close()
			return c.checkAndLoad(ctx, svc, contest, file)
		})
	})
}

func (c *importCommand) options(contest *ranking.Contest) (results.Options, error) {
	o := results.Options{
		Columns: results.Columns{
			User: c.UserColumn, Score: c.ScoreColumn, Penalty: c.PenaltyColumn, Task: c.TaskColumn,
			At: c.AtColumn, EventID: c.EventIDColumn, Replaces: c.ReplacesColumn, Nickname: c.NicknameColumn,
		},
		Encoding: c.Encoding, Sheet: c.Sheet, Decimals: contest.Decimals, KeepTotals: c.KeepTotals,
		DecimalMark: results.DecimalMark(c.DecimalMark), DateOrder: results.DateOrder(c.DateOrder),
	}
	var known bool
	if o.Zone, known = ranking.LoadZone(cmp.Or(c.TimeZone, contest.TimeZone)); !known {
		return o, errors.New("--time-zone must be an IANA name such as Europe/Paris")
	}
	switch runes := []rune(c.Delimiter); {
	case c.Delimiter == "tab" || c.Delimiter == `\t`:
		o.Delimiter = '\t'
	case len(runes) > 1 || strings.ContainsAny(c.Delimiter, "\"\r\n\uFFFD"):
		return o, errors.New("--delimiter must be tab, or one character other than a quote")
	case len(runes) == 1:
		o.Delimiter = runes[0]
	}
	return o, nil
}

func (c *importCommand) checkAndLoad(ctx context.Context, svc *service.Service, contest *ranking.Contest, file *results.File) error {
	fmt.Printf("Reading %s.\n", strings.Join(file.Fields(), ", "))
	bar := newProgress("checking", unknownTotal)
	checked, err := svc.CheckImport(ctx, contest, file, bar.add)
	bar.finish()
	if err != nil {
		return fmt.Errorf("nothing was loaded: %w", err)
	}
	listRows("warning: ", checked.Lookalikes)
	if checked.DerivesIDs && contest.Operator == ranking.Add && contest.Seq > 0 {
		fmt.Fprintln(os.Stderr, "note: this contest adds scores up. Unless this very file was loaded before, every row counts on top of what is there.")
	}
	good := checked.Rows - checked.Bad.Count
	switch {
	case good == 0:
		listRows("", checked.Bad)
		return errors.New("nothing was loaded: the file has no good rows")
	case checked.Bad.Count > 0 && !c.SkipInvalid:
		listRows("", checked.Bad)
		return fmt.Errorf("nothing was loaded: %d of %s cannot be used; mend the file, or pass --skip-invalid to load the rest",
			checked.Bad.Count, countRows(checked.Rows))
	case c.DryRun:
		listRows("", checked.Bad)
		fmt.Printf("Dry run: %s would be loaded into contest %s if not there already, and %d skipped.\n", countRows(good), c.Contest, checked.Bad.Count)
		return nil
	}
	return c.load(ctx, checked)
}

func (c *importCommand) load(ctx context.Context, checked *service.Import) error {
	bar := newProgress("loading", int64(checked.Rows))
	loaded, err := checked.Load(ctx, c.SkipInvalid, bar.add)
	bar.end()
	listRows("", loaded.Skipped)
	fmt.Printf("Loaded %s into contest %s; %d already there, %d skipped.\n",
		countRows(loaded.New), c.Contest, loaded.Duplicates, loaded.Skipped.Count)
	_, refused := errors.AsType[*results.LineError](err)
	if checked.DerivesIDs && loaded.New > 0 && (refused || loaded.Skipped.Count > 0) {
		fmt.Println("Rows without an event_id all count again if their file is changed. Put mended rows in a file of their own.")
	}
	if refused {
		return fmt.Errorf("%w\nRun again with --skip-invalid to go on past that line", err)
	} else if err != nil {
		return fmt.Errorf("the import stopped, and goes on if you run it again: %w", err)
	}
	fmt.Printf("A server shows it at /contests/%s/board\n", c.Contest)
	return nil
}

func listRows(prefix string, bad service.BadRows) {
	for _, row := range bad.Listed {
		fmt.Fprintln(os.Stderr, prefix+row.Error())
	}
	if more := bad.Count - len(bad.Listed); more > 0 {
		fmt.Fprintf(os.Stderr, "%sand %d more\n", prefix, more)
	}
}

func countRows(n int) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprint(n, " rows")
}

// withContent calls use with a file that can be read many times. Standard
// input or a pipe is first copied to a temporary one.
func withContent(path string, use func(*io.SectionReader) error) (err error) {
	source := os.Stdin
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return err
		}
		defer source.Close()
		switch info, err := source.Stat(); {
		case err != nil:
			return err
		case info.IsDir():
			return fmt.Errorf("%s is a folder; name one file in it", path)
		case info.Mode().IsRegular():
			return use(io.NewSectionReader(source, 0, info.Size()))
		}
	}
	spool, err := scratch.New()
	if err != nil {
		return err
	}
	defer spool.Close()
	// One byte past the limit is enough to be refused.
	size, err := io.Copy(spool, io.LimitReader(source, results.MaxFileBytes+1))
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(spool, 0, size))
}

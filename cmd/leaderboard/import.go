package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/leaderboard-dev/leaderboard/internal/scratch"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/importer"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

type importCommand struct {
	File        string     `arg:"" help:"A CSV, TSV, JSON, JSON Lines or xlsx file, or - for standard input."`
	Contest     string     `required:"" placeholder:"ID" help:"The contest, which must exist unless --create is given."`
	Create      createFlag `placeholder:"[SETTINGS]" help:"Create the contest if it is absent, with the default settings or with these, as the JSON of PUT /contests/{id}."`
	As          string     `placeholder:"NAME" help:"Replace the earlier file that was imported under this name."`
	Task        string     `placeholder:"NAME" help:"The task of every score, for a file that has one round or race."`
	Replace     bool       `xor:"again" help:"Take the place of the earlier file whose results this one holds."`
	Add         bool       `xor:"again" help:"Count the file as well, though it holds an earlier file's results or is the same file."`
	DryRun      bool       `help:"Check the file and load nothing."`
	SkipInvalid bool       `help:"Load the good rows and list the bad. Without it, one bad row loads nothing."`

	UserColumn     []string `group:"Columns" sep:"none" placeholder:"NAME" help:"The user's id (default: user_id). Repeat it to join columns, such as a first and a last name."`
	ScoreColumn    []string `group:"Columns" sep:"none" placeholder:"NAME" help:"A number, or a time such as 1:37.304 (default: score). Repeat it to make each column a task."`
	PenaltyColumn  []string `group:"Columns" sep:"none" placeholder:"NAME" help:"The penalty (default: penalty, if there is one)."`
	TaskColumn     []string `group:"Columns" sep:"none" placeholder:"NAME" help:"The task (default: task, if there is one)."`
	AtColumn       []string `group:"Columns" sep:"none" placeholder:"NAME" help:"When the score was made (default: at, if there is one)."`
	EventIDColumn  []string `group:"Columns" sep:"none" placeholder:"NAME" name:"event-id-column" help:"The score's own id (default: event_id, if there is one)."`
	ReplacesColumn []string `group:"Columns" sep:"none" placeholder:"NAME" help:"The event_id of a score to void (default: replaces, if there is one)."`
	NicknameColumn []string `group:"Columns" sep:"none" placeholder:"NAME" help:"The name to show (default: nickname, if there is one). Repeat it to join columns."`
	NameColumn     []string `group:"Columns" sep:"none" placeholder:"NAME" help:"The name to show in this contest alone, as for a start number. Repeat it to join columns."`
	MetadataColumn []string `group:"Columns" sep:"none" placeholder:"NAME" help:"A JSON object to keep with the score (default: metadata, if it has such objects)."`
	DivisionColumn []string `group:"Columns" sep:"none" placeholder:"NAME" help:"The user's division, such as a club or an age group. Repeat it for each further one."`

	TiebreakColumn []tiebreakFlag `group:"Columns" sep:"none" placeholder:"NAME[:asc]" help:"A tie-break, which --create adds to the contest; :asc if lower is better. Repeat it for the next. A column that is named after one of the contest's needs no flag."`

	Delimiter   string `group:"Format" placeholder:"CHAR" help:"One character, or tab (default: whichever of , ; tab | yields the header)."`
	Encoding    string `group:"Format" placeholder:"NAME" help:"Of text that is not UTF-8 and has no BOM, such as windows-1252."`
	Sheet       string `group:"Format" placeholder:"NAME" help:"Of a workbook (default: the one that has the header)."`
	DecimalMark string `group:"Format" placeholder:"MARK" enum:",point,comma" default:"" help:"point or comma: settles 1,234."`
	Plus        string `group:"Format" placeholder:"MEANING" enum:",gap,sign" default:"" help:"gap or sign: settles whether +4.25 is counted from the leader."`
	DateOrder   string `group:"Format" placeholder:"ORDER" enum:",dmy,mdy,ymd" default:"" help:"dmy, mdy or ymd: settles 03/04/2026."`
	TimeZone    string `group:"Format" placeholder:"ZONE" help:"Of times that have none, such as Europe/Paris (default: the contest's time_zone)."`
	KeepTotals  bool   `group:"Format" help:"Take a row whose user is Total, Sum or the like for a result."`
	storeFlags
}

func (*importCommand) Help() string {
	return `Every row is checked before any is loaded. ` +
		`The same file counts once however often it is imported, so an interrupted import can be run again. ` +
		`A changed file that holds over half of an earlier one's results needs --replace or --add.

Examples:

  leaderboard import results.csv --contest spring --dry-run
  leaderboard import race.xlsx --contest race --create '{"order": "asc", "decimals": 3}' --user-column Name --score-column Time
  leaderboard import quiz.csv --contest quiz --user-column Team --score-column R1 --score-column R2
  leaderboard import quiz.csv --contest quiz --user-column Team --score-column R1 --score-column R2 --score-column R3 --replace
  leaderboard import league.csv --contest league --create --user-column Team --score-column Pts --tiebreak-column GD --tiebreak-column GF
  leaderboard import heat1-corrected.csv --contest race --as heat1
  leaderboard import old.csv --contest club --encoding windows-1250 --skip-invalid
  gunzip -c scores.jsonl.gz | leaderboard import - --contest arcade`
}

func (c *importCommand) Run(ctx context.Context) error {
	return c.run(ctx, func(svc *service.Service) error {
		contest, isNew, err := c.findContest(ctx, svc)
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
			if isNew && c.TiebreakColumn != nil {
				if contest, err = c.newContest(file.TiebreakDecimals()); err != nil {
					return err
				}
			}
			return c.checkAndLoad(ctx, svc, contest, isNew, file)
		})
	})
}

func (c *importCommand) nameColumns(columns *results.Columns) {
	c.requireTiebreakColumns(columns.Tiebreaks)
	for _, field := range []struct {
		flag    string
		names   []string
		first   *string
		further *[]string // nil if the field takes one column
	}{
		{"--user-column", c.UserColumn, &columns.User, &columns.Further.User},
		{"--score-column", c.ScoreColumn, &columns.Score, &columns.Further.Score},
		{"--nickname-column", c.NicknameColumn, &columns.Nickname, &columns.Further.Nickname},
		{"--name-column", c.NameColumn, &columns.Name, &columns.Further.Name},
		{"--division-column", c.DivisionColumn, &columns.Division, &columns.Further.Division},
		{"--penalty-column", c.PenaltyColumn, &columns.Penalty, nil},
		{"--task-column", c.TaskColumn, &columns.Task, nil},
		{"--at-column", c.AtColumn, &columns.At, nil},
		{"--event-id-column", c.EventIDColumn, &columns.EventID, nil},
		{"--replaces-column", c.ReplacesColumn, &columns.Replaces, nil},
		{"--metadata-column", c.MetadataColumn, &columns.Metadata, nil},
	} {
		switch {
		case len(field.names) == 0:
		case field.further != nil:
			*field.first, *field.further = results.FirstAndFurther(field.names)
		default:
			*field.first = field.names[len(field.names)-1]
			if len(field.names) > 1 {
				fmt.Fprintf(os.Stderr, "warning: %s takes one column, so only %q is read.\n", field.flag, *field.first)
			}
		}
	}
}

func (c *importCommand) options(contest *ranking.Partition) (results.Options, error) {
	o, err := importer.FileOptions(contest, c.TimeZone)
	if err != nil {
		return o, err
	}
	c.nameColumns(&o.Columns)
	o.Task, o.Encoding, o.Sheet, o.KeepTotals = c.Task, c.Encoding, c.Sheet, c.KeepTotals
	o.Plus, o.DecimalMark = results.PlusMeaning(c.Plus), results.DecimalMark(c.DecimalMark)
	o.DateOrder = results.DateOrder(c.DateOrder)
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

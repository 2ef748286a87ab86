package main

import (
	"context"
	"fmt"
	"os"

	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/feeds/clics"
)

type clicsCommand struct {
	File    string `arg:"" help:"An event feed, or - to follow one on standard input."`
	Contest string `required:"" placeholder:"ID" help:"The contest, which is created if it is absent."`
	storeFlags
}

func (*clicsCommand) Help() string {
	return `It reads the event feed of DOMjudge, PC² or a contest data server, and fetches nothing itself. ` +
		`Run again, it goes on from where it was.

Examples:

  leaderboard clics event-feed.ndjson --contest finals
  curl -sSfN --netrc https://judge.example/api/contests/1/event-feed | leaderboard clics - --contest finals`
}

func (c *clicsCommand) Run(ctx context.Context) (err error) {
	source := os.Stdin
	if c.File != "-" {
		if source, err = os.Open(c.File); err != nil {
			return err
		}
		defer source.Close()
	}
	return c.run(ctx, func(svc *service.Service) error {
		warn := func(warning string) { fmt.Fprintf(os.Stderr, "warning: %s.\n", warning) }
		read, err := svc.CLICS.Follow(ctx, c.Contest, source, warn)
		fmt.Printf("Read %s, with %s, %s and %s, and made %s to contest %s.\n", count(read.Lines, "line"),
			count(read.Teams, "team"), count(read.Problems, "problem"), count(read.Submissions, "submission"),
			count(read.Changes, "change"), c.Contest)
		if err != nil {
			return fmt.Errorf("%w\nWhat came before is kept. Once this is mended, run the command again to go on", err)
		}
		if awaited := awaitedFrom(read); awaited != "" {
			early := fmt.Errorf("the feed ended before %s; run the command again to go on", awaited)
			if c.File == "-" { // A loop around the pipe can tell by the exit status.
				return early
			}
			fmt.Fprintf(os.Stderr, "note: %s.\n", early)
		}
		fmt.Printf("A server shows it at /contests/%s/board\n", c.Contest)
		return nil
	})
}

// awaitedFrom names what a feed has yet to tell, or returns "" if the contest is over.
func awaitedFrom(read clics.Summary) string {
	switch {
	case !read.IsFinalized:
		return "the contest was finalized"
	case read.AwaitsThaw:
		return "the board was thawed"
	}
	return ""
}

// Command leaderboard ranks contests and games. Run it with --help.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/leaderboard-dev/leaderboard/cmd/flags"
)

type commands struct {
	Serve   serveCommand   `cmd:"" help:"Migrate the database, then serve the API."`
	Migrate migrateCommand `cmd:"" help:"Migrate the database and exit."`
	Seed    seedCommand    `cmd:"" help:"Fill a contest with generated users."`
	Import  importCommand  `cmd:"" help:"Load a results file into a contest."`
	CLICS   clicsCommand   `cmd:"" name:"clics" help:"Load or follow the event feed of an ICPC judge system."`
	Consume consumeCommand `cmd:"" help:"Count the scores on a Kafka topic."`
	Export  exportCommand  `cmd:"" help:"Write a whole standing to standard output."`
	Copy    copyCommand    `cmd:"" help:"Copy a contest into a new one with more partitions."`
	Verify  verifyCommand  `cmd:"" help:"Compare entries, counts and the cache with the event log."`
	Rebuild rebuildCommand `cmd:"" help:"Mend entries, counts and the cache from the event log."`
	Health  healthCommand  `cmd:"" help:"Exit 0 if a server is ready."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop, and a second ends the process.
	context.AfterFunc(ctx, stop)
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	cli := kong.Parse(&commands{},
		kong.Name("leaderboard"),
		kong.Description(`Ranks contests and games, on MySQL with a Redis cache.

Examples:

  leaderboard serve --demo
  leaderboard import results.xlsx --contest spring --create --user-column Team --score-column Points
  leaderboard export --contest spring > standing.csv`),
		kong.DefaultEnvars(flags.Prefix),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	cli.FatalIfErrorf(cli.Run())
}

package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

type copyCommand struct {
	Contest    string `required:"" placeholder:"ID" help:"The contest to copy."`
	To         string `required:"" placeholder:"ID" help:"The new contest."`
	Partitions int    `required:"" placeholder:"N" help:"How many the new one has: a larger multiple of the old count, up to 256."`
	storeFlags
}

func (*copyCommand) Help() string {
	return "It may run while the contest takes scores. " +
		"Then seal the contest and run it again, which copies the rest and builds the boards.\n\n" +
		"Example:\n\n  leaderboard copy --contest season --to season-wide --partitions 16"
}

func (c *copyCommand) Run(ctx context.Context) error {
	if err := errors.Join(ranking.CheckContestID(c.Contest), ranking.CheckContestID(c.To)); err != nil {
		return err
	}
	return c.run(ctx, func(svc *service.Service) error {
		bar := newProgress("copying", unknownTotal)
		request := partition.CopyRequest{From: c.Contest, To: c.To, Partitions: c.Partitions, Progress: bar.add}
		finished, err := svc.Copier.Copy(ctx, request)
		bar.end()
		switch {
		case ranking.KindOf(err) == ranking.Unavailable, errors.Is(err, context.Canceled):
			return fmt.Errorf("copying stopped, and goes on if you run it again: %w", err)
		case err != nil:
			return err
		case finished:
			fmt.Printf("Contest %s has the whole log of %s. It takes no scores while it is sealed; "+
				"unseal it with DELETE /contests/%[1]s/sealed.\n", c.To, c.Contest)
		default:
			fmt.Printf("Contest %s has the log of %s so far, and is not yet served. "+
				"To finish, send PUT /contests/%[2]s/sealed and run this again.\n", c.To, c.Contest)
		}
		return nil
	})
}

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

type seedCommand struct {
	Contest string `required:"" placeholder:"ID" help:"The contest, which is created if it is absent."`
	Users   int    `required:"" placeholder:"N" help:"Give u1 to uN a score each. Users who have an entry are left as they are."`
	storeFlags
}

func (*seedCommand) Help() string {
	return "Example:\n\n  leaderboard seed --contest big --users 1000000"
}

func (c *seedCommand) Run(ctx context.Context) error {
	if c.Users < 1 {
		return errors.New("--users must be at least 1")
	}
	return c.run(ctx, func(svc *service.Service) error {
		start := time.Now()
		bar := newProgress("seeding", int64(c.Users))
		err := svc.Seeder.Seed(ctx, c.Contest, c.Users, bar.add)
		bar.end()
		kind := ranking.KindOf(err)
		if kind == ranking.Unavailable || kind == ranking.Busy || errors.Is(err, context.Canceled) {
			return fmt.Errorf("seeding stopped, and goes on if you run it again: %w", err)
		}
		if err != nil {
			return err
		}
		took := time.Since(start)
		fmt.Printf("Contest %s has the users u1 to u%d. That took %v, at %.0f users/s.\n",
			c.Contest, c.Users, took.Round(time.Millisecond), float64(c.Users)/took.Seconds())
		return nil
	})
}

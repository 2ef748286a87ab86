package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/audit"
)

// maxPrintedFaults is how many faults are printed. All are counted.
const maxPrintedFaults = 1000

type auditFlags struct {
	Contest string `placeholder:"ID" help:"One contest (default: all)."`
	storeFlags
}

type verifyCommand struct{ auditFlags }

func (*verifyCommand) Help() string {
	return "It changes no score, and may run beside servers. Give it their --redis, or the cache is not compared.\n\n" +
		"Example:\n\n  leaderboard verify --contest spring"
}

func (c *verifyCommand) Run(ctx context.Context) error {
	faults, err := c.audit(ctx, "verifying", false)
	switch {
	case err != nil:
		return err
	case faults > 0:
		return fmt.Errorf("differences found: %d; leaderboard rebuild mends all but those of the log itself", faults)
	}
	fmt.Println("Everything agrees with the log.")
	return nil
}

type rebuildCommand struct{ auditFlags }

func (*rebuildCommand) Help() string {
	return "It may run beside servers, and again if it is interrupted. " +
		"Give it their --redis, or the cache is not mended.\n\n" +
		"Example:\n\n  leaderboard rebuild --contest spring"
}

func (c *rebuildCommand) Run(ctx context.Context) error {
	faults, err := c.audit(ctx, "rebuilding", true)
	if err == nil {
		fmt.Printf("Everything agrees with the log. Differences mended: %d.\n", faults)
	}
	return err
}

// audit prints the faults of the chosen contests, and returns their number.
func (f *auditFlags) audit(ctx context.Context, doing string, mend bool) (faults int, err error) {
	err = f.run(ctx, func(svc *service.Service) error {
		bar := newProgress(doing, unknownTotal)
		defer bar.end()
		one := func(id string) error {
			report := func(fault string) {
				faults++
				if faults <= maxPrintedFaults {
					bar.clear()
					fmt.Printf("contest %s: %s\n", id, fault)
				}
			}
			return svc.Auditor.Run(ctx, audit.Request{ContestID: id, Mend: mend, Progress: bar.add, Report: report})
		}
		if f.Contest != "" {
			return one(f.Contest)
		}
		return eachContest(ctx, svc, one)
	})
	if f.Redis == "" {
		fmt.Println("No cache was compared, since --redis was not given.")
	}
	return faults, err
}

// eachContest calls fn for every contest, and goes on past one that fails. To find no contest is an error
// too. Otherwise a mistyped --mysql or --data-dir would pass the audit.
func eachContest(ctx context.Context, svc *service.Service, fn func(id string) error) (failures error) {
	found := false
	for c, err := range svc.Contests.All(ctx, "") {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return errors.Join(failures, err)
		}
		found = true
		if err := fn(c.ID); err != nil && !ranking.IsNoContest(err) { // it may just have been deleted
			failures = errors.Join(failures, fmt.Errorf("contest %s: %w", c.ID, err))
		}
	}
	if !found {
		return errors.New("this database has no contests; check --mysql or --data-dir")
	}
	return failures
}

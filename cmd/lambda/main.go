// Command lambda is the service as an AWS Lambda function. It takes the environment
// variables of `leaderboard serve`; see docs/lambda.md.
//
// Lambda freezes the process as soon as it has replied. So every kind of event is
// handled to its end before that, and nothing runs in the background.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/alecthomas/kong"
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/cmd/flags"
	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service"
)

const (
	// poolSize is the size of both the read pool and the write pool. A function serves one event at
	// a time, and an export needs a second connection beside its snapshot.
	poolSize = 2
	// startTimeout is within the 10 s that Lambda allows a start.
	startTimeout = 8 * time.Second
)

type variables struct {
	MySQL   string `name:"mysql"`
	Redis   string
	Contest string // of every record from SQS
	flags.Keys
	flags.Logging
}

type function struct {
	service   *service.Service
	routes    http.Handler
	log       *slog.Logger
	contestID string
}

func main() {
	f, err := start()
	if err != nil {
		fmt.Fprintln(os.Stderr, "leaderboard: error:", err)
		os.Exit(1)
	}
	lambda.Start(f)
}

func start() (*function, error) {
	var v variables
	if _, err := kong.Must(&v, kong.DefaultEnvars(flags.Prefix)).Parse(nil); err != nil {
		return nil, err
	}
	scopedKeys, err := v.Check()
	if err = errors.Join(err, v.checkRequired()); err != nil {
		return nil, err
	}
	config := service.Config{Log: v.Logger(), NoBackground: true}
	if err := v.openStores(&config); err != nil {
		return nil, err
	}
	svc := service.New(config)
	routes := controller.New(controller.Config{
		Service: svc, Log: config.Log, MaxReplyBytes: maxBodyBytes,
		APIKeys: v.APIKey, ReadKeys: v.ReadKey, ScopedKeys: scopedKeys,
	})
	return &function{service: svc, routes: routes, log: config.Log, contestID: v.Contest}, nil
}

func (v *variables) checkRequired() error {
	switch {
	case v.MySQL == "":
		return errors.New("LEADERBOARD_MYSQL is required, since a function keeps no files")
	case len(v.APIKey)+len(v.ScopedKey) == 0:
		return errors.New("LEADERBOARD_API_KEY or LEADERBOARD_SCOPED_KEY is required")
	case v.Contest != "":
		return ranking.CheckContestID(v.Contest)
	}
	return nil
}

func (v *variables) openStores(config *service.Config) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	if config.DB, err = repository.OpenMySQL(v.MySQL); err != nil {
		return err
	}
	config.DB.Pools().Reads.SetMaxOpenConns(poolSize)
	config.DB.Pools().Writes.SetMaxOpenConns(poolSize)
	if err := config.DB.CheckMigrated(ctx); err != nil || v.Redis == "" {
		return err
	}
	if config.Cache, err = cache.Open(v.Redis, config.Log); err != nil {
		return err
	}
	return config.Cache.Check(ctx)
}

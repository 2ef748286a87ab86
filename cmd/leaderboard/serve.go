package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/cmd/flags"
	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/service"
)

const (
	headerTimeout  = 5 * time.Second
	requestTimeout = 30 * time.Second
	replyTimeout   = 90 * time.Second
	idleTimeout    = 2 * time.Minute
	// maxHeaderBytes has room for 200 of the longest user ids, percent-encoded.
	maxHeaderBytes = 128 << 10
	// shutdownTimeout is longer than a write can wait and run.
	shutdownTimeout = 20 * time.Second

	megabyte = 1_000_000
	// maxBoardMemory refuses a number of bytes that was meant to be megabytes.
	maxBoardMemory = 1_000_000
)

type serveCommand struct {
	Addr string `default:"127.0.0.1:8080" help:"Address to listen on."`
	flags.Keys
	Compare     bool  `help:"Enable ?source=, which lets any reader make the database scan a board. For benchmarks only."`
	Demo        bool  `help:"Fill the demo's contests if they do not exist, and keep scores moving in contest 1."`
	WriteBatch  int   `default:"1000" placeholder:"N" help:"The most events that share one transaction (default: ${default})."`
	BoardMemory int64 `default:"256" placeholder:"MB" help:"Megabytes for holding the busiest boards whole, which speeds up ranks and scores; 0 turns that off (default: ${default})."`
	storeFlags
}

func (*serveCommand) Help() string {
	return `Examples:

  leaderboard serve --demo
  LEADERBOARD_API_KEY=… leaderboard serve --addr :8080 \
      --mysql 'user:password@tcp(db:3306)/leaderboard' --redis redis://cache:6379`
}

func (c *serveCommand) Run(ctx context.Context) (err error) {
	if c.WriteBatch < 1 || c.WriteBatch > service.MaxWriteBatch {
		return fmt.Errorf("--write-batch must be from 1 to %d", service.MaxWriteBatch)
	}
	if c.BoardMemory < 0 || c.BoardMemory > maxBoardMemory {
		return fmt.Errorf("--board-memory must be from 0 to %d megabytes", maxBoardMemory)
	}
	addr, err := net.ResolveTCPAddr("tcp", c.Addr)
	if err != nil {
		return fmt.Errorf("--addr must look like 127.0.0.1:8080: %w", err)
	}
	scopedKeys, err := c.Check()
	if err != nil {
		return err
	}
	keyFile, err := c.ensureAPIKey(addr)
	if err != nil {
		return err
	}
	readKeyFile, err := c.ensureDemoReadKey(addr)
	if err != nil {
		return err
	}
	s, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if s.Cache != nil {
		if err := s.Cache.Check(ctx); err != nil {
			return err
		}
	}
	s.WriteBatch, s.BoardMemory = c.WriteBatch, c.BoardMemory*megabyte
	svc := service.New(s.Config)
	defer svc.Close()

	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if c.Demo {
		ours, err := svc.Demo.Prepare(ctx)
		if err != nil {
			return fmt.Errorf("prepare the demo: %w", err)
		}
		if !ours {
			s.Log.Warn("contest 1 is not the demo's, so it is left alone")
		}
		background.Go(func() { svc.Demo.Run(ctx) })
	}
	background.Go(func() { svc.Jobs.Run(ctx) })
	background.Go(func() { paceCollector(ctx) })

	c.greet("http://"+listener.Addr().String(), keyFile, readKeyFile)
	handler := controller.New(controller.Config{
		Service: svc, Log: s.Log, APIKeys: c.APIKey, ReadKeys: c.ReadKey, ScopedKeys: scopedKeys, Compare: c.Compare,
	})
	return serveUntil(ctx, listener, handler, s.Log)
}

// greet says what to try next. It names the key's file, never the key.
func (c *serveCommand) greet(url, keyFile, readKeyFile string) {
	fmt.Println("Serving on", url)
	fmt.Printf("The scoreboards are at %s/\n", url)
	fmt.Printf("The organiser's desk is at %s/desk\n", url)
	key := "$LEADERBOARD_API_KEY"
	if keyFile != "" {
		fmt.Println("The API key is in", keyFile)
		key = "$(cat '" + keyFile + "')"
	}
	if c.Demo {
		fmt.Printf(`
Watch it at %[1]s/contests/1/board
or read the top 3, then post a score that tops them:

  curl '%[1]s/contests/1/leaderboard?limit=3'
  curl %[1]s/contests/1/scores -H "Authorization: Bearer %[2]s" -d '{"user_id": "mary", "score": 99999}'

`, url, key)
	}
	if readKeyFile != "" {
		fmt.Printf("For the award ceremony of its ICPC round, open the address that this prints:\n\n"+
			"  echo \"%s/contests/demo-icpc/board?reveal&key=$(cat '%s')\"\n\n", url, readKeyFile)
	}
}

// serveUntil serves until ctx ends, and then answers the requests it has.
func serveUntil(ctx context.Context, listener *net.TCPListener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      replyTimeout,
		IdleTimeout:       idleTimeout,
		// Ending ctx ends waits and streams. Reads and writes run to their end.
		BaseContext:    func(net.Listener) context.Context { return ctx },
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- controller.Serve(server, listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("shutting down")
	waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	return server.Shutdown(waiting)
}

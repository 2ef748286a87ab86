package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/feeds/kafka"
)

// databasePause is the wait between two tries to reach a database that is down at the start.
const databasePause = 2 * time.Second

type consumeCommand struct {
	Brokers         []string `required:"" placeholder:"HOST:PORT" help:"Kafka's brokers. Repeat it, or use commas."`
	Topic           string   `required:"" placeholder:"T" help:"The topic of scores."`
	Group           string   `default:"leaderboard" placeholder:"G" help:"The consumer group (default: ${default}). A new one starts at the earliest record."`
	Contest         string   `placeholder:"ID" help:"The contest of every record. Without it, each needs a contest_id."`
	DeadLetterTopic string   `placeholder:"D" help:"Where a record goes that can never count. Without it, the command stops at one."`
	SkipLost        bool     `help:"Go on past records that were deleted before the group had read them."`
	MetricsAddr     string   `placeholder:"ADDR" help:"Serve /metrics, /healthz and /readyz at this address."`
	HealthAddr      string   `placeholder:"ADDR" help:"Serve them here too, for the health command, unless the address is taken."`
	brokerSecurity
	storeFlags
}

func (*consumeCommand) Help() string {
	return "Example:\n\n  leaderboard consume --brokers kafka:9092 --topic wins " +
		"--contest default --dead-letter-topic wins-refused"
}

func (c *consumeCommand) Run(ctx context.Context) (err error) {
	config := kafka.Config{
		Brokers: c.Brokers, Topic: c.Topic, Group: c.Group,
		ContestID: c.Contest, DeadLetterTopic: c.DeadLetterTopic, SkipLost: c.SkipLost,
	}
	if err := c.secure(&config); err != nil {
		return err
	}
	s, err := c.awaitStores(ctx)
	if s == nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	svc := service.New(s.Config)
	defer svc.Close()
	if err := c.checkContest(ctx, svc); err != nil {
		return err
	}
	consumer, err := kafka.Connect(ctx, config, svc.Records, s.Log)
	if err != nil {
		return err
	}
	defer consumer.Close()
	servers, err := c.serveMonitoring(monitoringRoutes(svc, consumer))
	if err != nil {
		return err
	}
	for _, server := range servers {
		defer server.Close()
	}
	fmt.Printf("Consuming %s in the group %s.\n", c.Topic, c.Group)
	return consumer.Run(ctx)
}

// awaitStores waits while the database cannot be reached. It returns nil and no error if ctx ends first.
func (c *consumeCommand) awaitStores(ctx context.Context) (*stores, error) {
	for warned := false; ; warned = true {
		s, err := c.open(ctx)
		if _, isAway := errors.AsType[*net.OpError](err); !isAway {
			return s, err
		}
		if !warned {
			c.Logger().Warn("the database cannot be reached; trying again until it can", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil, nil
		case <-time.After(databasePause):
		}
	}
}

// checkContest keeps a mistyped id from sending the whole topic to the dead letters.
func (c *consumeCommand) checkContest(ctx context.Context, svc *service.Service) error {
	if c.Contest == "" || c.Contest == contests.GameContest {
		return nil
	}
	if err := ranking.CheckContestID(c.Contest); err != nil {
		return err
	}
	if _, err := svc.Store.Partition(ctx, c.Contest); ranking.IsNoContest(err) {
		return fmt.Errorf("%w; create it first", err)
	}
	return nil
}

// serveMonitoring returns the servers that it has started.
func (c *consumeCommand) serveMonitoring(routes http.Handler) (servers []*http.Server, err error) {
	if c.MetricsAddr != "" {
		server, err := listenAndServe(c.MetricsAddr, routes)
		if err != nil {
			return nil, fmt.Errorf("--metrics-addr: %w", err)
		}
		servers = append(servers, server)
		fmt.Printf("The metrics are at http://%s/metrics\n", server.Addr)
	}
	if c.HealthAddr != "" {
		// The image gives every consumer this address, and several may share a network.
		if server, err := listenAndServe(c.HealthAddr, routes); err != nil {
			c.Logger().Warn("this consumer answers no health check at --health-addr", "cause", err)
		} else {
			servers = append(servers, server)
		}
	}
	return servers, nil
}

func monitoringRoutes(svc *service.Service, consumer *kafka.Consumer) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(append(svc.Collectors(), consumer.Collectors()...)...)
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	const maxScrapes = 4 // Each asks the brokers for the lag.
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	routes.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if svc.Ready(r.Context()) != nil {
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		}
	})
	return routes
}

func listenAndServe(addr string, routes http.Handler) (*http.Server, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Addr: listener.Addr().String(), Handler: routes,
		ReadHeaderTimeout: headerTimeout, WriteTimeout: replyTimeout, IdleTimeout: idleTimeout,
	}
	go func() { _ = server.Serve(listener) }() // It ends when the server is closed.
	return server, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

const healthTimeout = 5 * time.Second

// healthCommand is for containers, which have no curl.
type healthCommand struct {
	Addr       string `default:"127.0.0.1:8080" help:"The server to ask."`
	HealthAddr string `placeholder:"ADDR" help:"A consumer to ask if no server listens."`
}

func (c *healthCommand) Run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	err := askIfReady(ctx, c.Addr)
	if _, isAbsent := errors.AsType[*net.OpError](err); isAbsent && c.HealthAddr != "" {
		if consumerErr := askIfReady(ctx, c.HealthAddr); consumerErr != nil {
			return errors.Join(err, consumerErr)
		}
		return nil
	}
	return err
}

func askIfReady(ctx context.Context, addr string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+"/readyz", http.NoBody)
	if err != nil {
		return err
	}
	direct := http.Client{Transport: &http.Transport{}} // HTTP_PROXY would apply to 0.0.0.0.
	response, err := direct.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server at %s is not ready: %s", addr, response.Status)
	}
	return nil
}

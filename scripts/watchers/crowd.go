package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// streamQuery is what the scoreboard page asks for.
const streamQuery = "/stream?tasks=true&limit=50"

var streamClient = &http.Client{Transport: &http.Transport{ResponseHeaderTimeout: patience}}

// A watcher is one open stream, on a connection of its own.
type watcher struct {
	mu sync.Mutex
	// seen[i] is when it first had a page that included write i.
	seen []time.Time
}

type crowd []*watcher

// gather returns once every stream has begun. They stay open until ctx ends.
func gather(ctx context.Context, s service, size int) (crowd, error) {
	c := make(crowd, size)
	for i := range c {
		c[i] = &watcher{}
		opened := make(chan error)
		go c[i].watch(ctx, s.url+s.contestPath()+streamQuery, opened)
		if err := <-opened; err != nil {
			return nil, fmt.Errorf("watcher %d: %w", i+1, err)
		}
	}
	return c, nil
}

// watch does not connect again, so a watcher who is dropped misses the last write.
func (w *watcher) watch(ctx context.Context, url string, opened chan<- error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		opened <- err
		return
	}
	reply, err := streamClient.Do(request)
	if err != nil {
		opened <- err
		return
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		opened <- fmt.Errorf("the stream answered %s", reply.Status)
		return
	}
	close(opened)
	if err := w.read(reply.Body); ctx.Err() == nil {
		log.Print("a watcher stopped: ", err)
	}
}

func (w *watcher) read(stream io.Reader) error {
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		page, isData := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !isData {
			continue
		}
		writes, err := writesIn(page)
		if err != nil {
			return err
		}
		w.mu.Lock()
		for now := time.Now(); len(w.seen) < writes; {
			w.seen = append(w.seen, now)
		}
		w.mu.Unlock()
	}
	return errors.Join(errors.New("the stream ended"), lines.Err())
}

// writesIn reads only the leader's score. Decoding every page for every watcher
// would take the processor from the service.
func writesIn(page []byte) (int, error) {
	_, rest, _ := bytes.Cut(page, []byte(`"user_id":"`+leaderID+`","score":`))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	score, err := strconv.Atoi(string(digits))
	if err != nil {
		return 0, fmt.Errorf("a page has no score for %s: %.200s", leaderID, page)
	}
	return score - leaderStart, nil
}

func (w *watcher) sightings() []time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seen
}

// await returns how many watchers did not see all the writes in time.
func (c crowd) await(writes int) (missed int) {
	deadline := time.Now().Add(patience)
	for _, w := range c {
		for len(w.sightings()) < writes && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
		}
		if len(w.sightings()) < writes {
			missed++
		}
	}
	return missed
}

func (c crowd) delays(sent []time.Time) (delays []time.Duration) {
	for _, w := range c {
		seen := w.sightings()
		for i := range min(len(seen), len(sent)) {
			delays = append(delays, seen[i].Sub(sent[i]))
		}
	}
	return delays
}

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
)

// randomScore returns a score for a random user. more has further fields, each after a comma.
func (c contest) randomScore(more string) (user, text string) {
	user = c.randomUser()
	return user, fmt.Sprintf(`{"user_id":%q,"score":%d,"event_id":"%x"%s}`, user, 1+rand.IntN(100), rand.Uint64(), more)
}

func (c contest) randomBatch(size int, more string) string {
	items := make([]string, size)
	for i := range items {
		_, items[i] = c.randomScore(more)
	}
	return `{"scores":[` + strings.Join(items, ",") + `]}`
}

// postBatches sends full batches from several connections, so that the service always has the next batch at hand.
func (b build) postBatches(c contest, scores int, more string) sample {
	const batchSize, connections = 1000, 4
	bodies := make(chan string, scores/batchSize)
	for range cap(bodies) {
		bodies <- c.randomBatch(batchSize, more)
	}
	close(bodies)
	b.settle()
	var senders sync.WaitGroup
	took := timed(func() {
		for range connections {
			senders.Go(func() {
				for body := range bodies {
					c.call(http.MethodPost, "/scores/batch", body)
				}
			})
		}
		senders.Wait()
	})
	return sample{Requests: cap(bodies) * batchSize, Seconds: took.Seconds()}
}

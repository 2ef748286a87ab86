package cache

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
)

// After breakerFailures in a row, calls to a node fail at once for breakerPause.
const (
	breakerFailures = 3
	breakerPause    = time.Second
)

type breaker = gobreaker.CircuitBreaker[[]string]

// breakers has one for each node of a cluster, so that a node which fails sends only its own
// keys to the database. Any other deployment has one, at the address "".
type breakers struct {
	mu        sync.Mutex
	byAddress map[string]*breaker
}

func (c *Cache) breakerFor(ctx context.Context, key string) *breaker {
	cluster, isCluster := c.client.(*redis.ClusterClient)
	if !isCluster {
		return c.breakers.at("")
	}
	// While the cluster's layout is unknown, finding a key's node takes a call to Redis. That call
	// can hang like any other, so it goes through the breaker at the address "".
	var address string
	finder := c.breakers.at("")
	_, err := finder.Execute(func() ([]string, error) {
		node, err := cluster.MasterForKey(ctx, key)
		if err == nil {
			address = node.Options().Addr
		}
		return nil, err
	})
	if err != nil {
		return finder
	}
	return c.breakers.at(address)
}

func (bs *breakers) at(address string) *breaker {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if bs.byAddress[address] == nil {
		bs.byAddress[address] = gobreaker.NewCircuitBreaker[[]string](gobreaker.Settings{
			Timeout:     breakerPause,
			ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= breakerFailures },
		})
	}
	return bs.byAddress[address]
}

// worstState returns the highest state of any breaker. It also forgets each node of a cluster that is
// due to be tried again. A node that a replica has replaced is never called again, so its breaker
// would otherwise be reported as failing for ever.
func (bs *breakers) worstState() (worst int) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	for address, b := range bs.byAddress {
		state := b.State()
		if worst = max(worst, int(state)); state == gobreaker.StateHalfOpen && address != "" {
			delete(bs.byAddress, address)
		}
	}
	return worst
}

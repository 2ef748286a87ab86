package cache

import (
	"context"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

var orphanScript = script("orphan")

// DropOrphans deletes the boards whose head has expired or was evicted. No reader
// can reach them, but a deep one is large and any may name an erased user. Given
// such a user, it also drops the boards that have them and are being filled.
func (c *Cache) DropOrphans(ctx context.Context, erasedUserID string) error {
	return c.DropOrphansOf(ctx, erasedUserID, func(string) bool { return true })
}

// DropOrphansOf is [Cache.DropOrphans] for the partitions that are chosen. It leaves other
// databases' keys alone. A board whose key names no database is always deleted. Redis may still
// have one from before keys were named so, and nothing else would take an erased user out of it.
func (c *Cache) DropOrphansOf(ctx context.Context, erasedUserID string, chosen func(partitionID string) bool) error {
	const keysPerScan = 1000
	var choosing sync.Mutex // a Cluster's masters are scanned side by side
	isChosen := func(partitionID string) bool {
		choosing.Lock()
		defer choosing.Unlock()
		return chosen(partitionID)
	}
	visit := func(ctx context.Context, key string) (err error) {
		database, rest, _ := strings.Cut(strings.TrimPrefix(key, keyPrefix), "{")
		partitionID, name, _ := strings.Cut(rest, "}:")
		switch {
		case database == "":
			err = c.client.Unlink(ctx, key).Err()
		case database == c.Database+":" && isChosen(partitionID):
			_, board, _ := strings.Cut(name, ":")
			_, err = c.run(ctx, orphanScript, partitionID, board, erasedUserID)
		}
		return err
	}
	scan := func(ctx context.Context, node redis.Cmdable) error {
		keys := node.Scan(ctx, 0, keyPrefix+"*{*}:*:*", keysPerScan).Iterator()
		for key := range keys.Vals(ctx) {
			if err := visit(ctx, key); err != nil {
				return err
			}
		}
		return keys.Err()
	}
	if cluster, ok := c.client.(*redis.ClusterClient); ok {
		scanMaster := func(ctx context.Context, node *redis.Client) error { return scan(ctx, node) }
		return cluster.ForEachMaster(ctx, scanMaster)
	}
	return scan(ctx, c.client)
}

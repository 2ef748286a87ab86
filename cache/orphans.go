package cache

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

var orphanScript = script("orphan")

// DropOrphans deletes the ZSets whose head was evicted. No reader can reach
// them and they expire by themselves, but they may name an erased user.
func (c *Cache) DropOrphans(ctx context.Context) error {
	const keysPerScan = 1000
	scan := func(ctx context.Context, node redis.Cmdable) error {
		keys := node.Scan(ctx, 0, keyPrefix+"*}:board:*", keysPerScan).Iterator()
		for key := range keys.Vals(ctx) {
			contestID, board, _ := strings.Cut(strings.TrimPrefix(key, keyPrefix), "}:board:")
			if _, err := c.run(ctx, orphanScript, contestID, board); err != nil {
				return err
			}
		}
		return keys.Err()
	}
	if cluster, ok := c.client.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error { return scan(ctx, node) })
	}
	return scan(ctx, c.client)
}

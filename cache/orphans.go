package cache

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

var orphanScript = script("orphan")

// DropOrphans deletes the boards whose head has expired or was evicted. No reader
// can reach them, but a deep one is large and any may name an erased user. Given
// such a user, it also drops the boards that have them and are being filled.
func (c *Cache) DropOrphans(ctx context.Context, erasedUserID string) error {
	return c.DropOrphansOf(ctx, erasedUserID, func(string) bool { return true })
}

// DropOrphansOf is [Cache.DropOrphans] for the contests that are chosen.
func (c *Cache) DropOrphansOf(ctx context.Context, erasedUserID string, chosen func(contestID string) bool) error {
	const keysPerScan = 1000
	scan := func(ctx context.Context, node redis.Cmdable) error {
		keys := node.Scan(ctx, 0, keyPrefix+"*}:*:*", keysPerScan).Iterator()
		for key := range keys.Vals(ctx) {
			contestID, rest, _ := strings.Cut(strings.TrimPrefix(key, keyPrefix), "}:")
			if !chosen(contestID) {
				continue
			}
			_, board, _ := strings.Cut(rest, ":")
			if _, err := c.run(ctx, orphanScript, contestID, board, erasedUserID); err != nil {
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

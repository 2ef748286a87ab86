package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/maypok86/otter/v2"
	"github.com/redis/go-redis/v9"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// TrustFor is how long a cached partition is served before it is compared with
// the database again. It bounds how old a reply can be after an update to the
// cache was lost, and leaves part of the promised second for the reply to travel.
const TrustFor = 800 * time.Millisecond

var (
	headScript    = script("head")
	confirmScript = script("confirm")
	dropScript    = script("drop")
)

// A Ticket must be taken before reading the database, and passed when what was
// read is stored. It lets Redis refuse entries that are older than its own.
type Ticket struct {
	lease   string // empty if the partition was cached
	redisMS string // Redis's clock, so that instances need not agree on the time
}

// before puts the ticket before the arguments of a script that adopts a version.
func (t Ticket) before(args []string) []string { return append([]string{t.lease, t.redisMS}, args...) }

// A Head is what Redis knows of a partition.
type Head struct {
	Partition *ranking.Partition // shared, and nil if not cached; Mark and Clock are not kept
	Trusted   bool               // confirmed within TrustFor
	Ticket    Ticket
	Full      bool // [Cache.Top] found no room for its board
}

// Head asks which version of a partition is cached. If none is, it takes a lease.
func (c *Cache) Head(ctx context.Context, partitionID string) (Head, error) {
	if heads, err := c.Peek(ctx, partitionID); err != nil || heads[0].Partition != nil {
		return heads[0], err
	}
	reply, err := c.run(ctx, headScript, partitionID, rand.Text())
	if err != nil {
		return Head{}, err
	}
	return c.parseHead(partitionID, reply)
}

// Peek returns a head for each partition, in one round trip. It uses plain commands, which cost Redis a
// fraction of a script, and so takes no lease. On a Cluster it finds no partition, because
// a pipeline could take the time from another node than a head.
func (c *Cache) Peek(ctx context.Context, partitionIDs ...string) ([]Head, error) {
	heads := make([]Head, len(partitionIDs))
	if _, isCluster := c.client.(*redis.ClusterClient); isCluster {
		return heads, nil
	}
	replies, err := c.call(ctx, "", func(ctx context.Context) ([]string, error) { return c.readHeads(ctx, partitionIDs) })
	for i := 0; i < len(heads) && err == nil; i++ {
		heads[i], err = c.parseHead(partitionIDs[i], replies[i*headFields:])
	}
	return heads, err
}

// readHeads returns what the Lua function head would, for one partition after another.
func (c *Cache) readHeads(ctx context.Context, partitionIDs []string) ([]string, error) {
	pipe := c.client.Pipeline()
	now := pipe.Time(ctx)
	hashes := make([]*redis.SliceCmd, len(partitionIDs))
	for i, id := range partitionIDs {
		hashes[i] = pipe.HMGet(ctx, c.Key(id, "head"), "lease", "version", "contest", "checked")
	}
	_, err := pipe.Exec(ctx)
	replies := make([]string, 0, headFields*len(hashes))
	for _, hash := range hashes {
		replies = append(replies, text(now.Val().UnixMilli()))
		for _, value := range hash.Val() {
			field, _ := value.(string) // A missing field is nil.
			replies = append(replies, field)
		}
	}
	return replies, err
}

// headFields is the length of the reply of the Lua function head.
const headFields = 5

func (c *Cache) parseHead(partitionID string, reply []string) (Head, error) {
	now, lease, version, settings, checked := reply[0], reply[1], reply[2], reply[3], reply[4]
	head := Head{Ticket: Ticket{lease: lease, redisMS: now}}
	if version == "" {
		return head, nil
	}
	// A negative age comes from a promoted replica whose clock is behind.
	age := time.Duration(integer(now)-integer(checked)) * time.Millisecond
	head.Trusted = 0 <= age && age < TrustFor
	if last, ok := c.lastParsed.GetIfPresent(partitionID); ok && last.version == version && last.text == settings {
		head.Partition = last.partition
		return head, nil
	}
	counter, nonce, _ := strings.Cut(version, "-")
	head.Partition = &ranking.Partition{
		ID:      partitionID,
		Version: ranking.Version{Counter: integer(counter), Nonce: integer(nonce)},
	}
	var form wire.StoredPartition
	if err := json.Unmarshal([]byte(settings), &form); err != nil {
		return Head{}, fmt.Errorf("the cached settings of contest %s: %w", partitionID, err)
	}
	if err := wire.DecodePartition(form, head.Partition); err != nil {
		return Head{}, err
	}
	c.lastParsed.Set(partitionID, parsedHead{version, settings, head.Partition})
	return head, nil
}

// A parsedHead is kept so that a hot partition's JSON is parsed once for each version.
type parsedHead struct {
	version, text string
	partition     *ranking.Partition
}

// maxParsedBytes has room for the partitions of some dozens of contests. Any others are only parsed more often.
const maxParsedBytes = 16 << 20

func newParsedHeads() limit.Cache[string, parsedHead] {
	return otter.Must(&otter.Options[string, parsedHead]{
		MaximumWeight: maxParsedBytes,
		Weigher:       func(_ string, h parsedHead) uint32 { return uint32(len(h.text) + h.partition.Size()) },
	})
}

// Confirm tells the cache the version that the database had after the ticket
// was taken. If the cache has another, it is retired and Confirm reports false.
func (c *Cache) Confirm(ctx context.Context, p *ranking.Partition, t Ticket) (bool, error) {
	reply, err := c.run(ctx, confirmScript, p.ID, versionText(p.Version), t.redisMS)
	return len(reply) > 0, err
}

// Reconcile compares a head with the partition that the database had after that head
// was read. If the cache was wrong, the new head has no Partition, and a ticket to fill it.
func (c *Cache) Reconcile(ctx context.Context, head Head, current *ranking.Partition) (Head, error) {
	confirmed, err := c.Confirm(ctx, current, head.Ticket)
	if err != nil || confirmed {
		head.Partition = current
		return head, err
	}
	head, err = c.Head(ctx, current.ID)
	head.Partition = nil
	return head, err
}

// Drop forgets a partition, and turns away any fill that is under way.
func (c *Cache) Drop(ctx context.Context, partitionID string) error {
	_, err := c.run(ctx, dropScript, partitionID)
	return err
}

// headArgs are what scripts store of a partition: its version, settings, cache_size, depth and mark.
func (c *Cache) headArgs(p *ranking.Partition) ([]string, error) {
	form, err := wire.EncodePartition(p)
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal(form)
	return []string{
		versionText(p.Version),
		string(settings),
		text(int64(p.CacheSize)),
		strconv.FormatBool(c.Deep(p)),
		markText(p.Mark),
	}, err
}

func versionText(v ranking.Version) string { return text(v.Counter) + "-" + text(v.Nonce) }

func text(n int64) string { return strconv.FormatInt(n, 10) }

// integer reads a number that a script wrote. Anything else reads as zero,
// which is safe: it matches no version, and as the time of a check it is too old to trust.
func integer(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

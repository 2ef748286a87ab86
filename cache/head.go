package cache

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// TrustFor is how long a cached contest is served before it is compared with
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
	lease   string // empty if the contest was cached
	redisMS string // Redis's clock, so that instances need not agree on the time
}

// before puts the ticket before the arguments of a script that adopts a version.
func (t Ticket) before(args []string) []string { return append([]string{t.lease, t.redisMS}, args...) }

// A Head is what Redis knows of a contest.
type Head struct {
	Partition *ranking.Partition // shared, and nil if not cached; Mark and Clock are not kept
	Trusted   bool               // confirmed within TrustFor
	Ticket    Ticket
	Full      bool // [Cache.Top] found no room for its board
}

// Head asks which version of a contest is cached.
func (c *Cache) Head(ctx context.Context, contestID string) (Head, error) {
	reply, err := c.run(ctx, headScript, contestID, rand.Text())
	if err != nil {
		return Head{}, err
	}
	return c.parseHead(contestID, reply)
}

// headFields is the length of the reply of the Lua function head.
const headFields = 5

func (c *Cache) parseHead(contestID string, reply []string) (Head, error) {
	now, lease, version, contest, checked := reply[0], reply[1], reply[2], reply[3], reply[4]
	head := Head{Ticket: Ticket{lease: lease, redisMS: now}}
	if version == "" {
		return head, nil
	}
	// A negative age comes from a promoted replica whose clock is behind.
	age := time.Duration(integer(now)-integer(checked)) * time.Millisecond
	head.Trusted = 0 <= age && age < TrustFor
	if last, ok := c.lastParsed.GetIfPresent(contestID); ok && last.version == version && last.text == contest {
		head.Partition = last.partition
		return head, nil
	}
	counter, nonce, _ := strings.Cut(version, "-")
	head.Partition = &ranking.Partition{ID: contestID, Version: ranking.Version{Counter: integer(counter), Nonce: integer(nonce)}}
	var form wire.StoredPartition
	if err := json.Unmarshal([]byte(contest), &form); err != nil {
		return Head{}, fmt.Errorf("the cached settings of contest %s: %w", contestID, err)
	}
	if err := wire.DecodePartition(form, head.Partition); err != nil {
		return Head{}, err
	}
	c.lastParsed.Set(contestID, parsedHead{version, contest, head.Partition})
	return head, nil
}

// A parsedHead is kept so that a hot contest's JSON is parsed once for each version.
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
func (c *Cache) Confirm(ctx context.Context, part *ranking.Partition, t Ticket) (bool, error) {
	reply, err := c.run(ctx, confirmScript, part.ID, versionText(part.Version), t.redisMS)
	return len(reply) > 0, err
}

// Reconcile compares a head with the contest that the database had after that head
// was read. If the cache was wrong, the new head has no Contest, and a ticket to fill it.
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

// Drop forgets a contest, and turns away any fill that is under way.
func (c *Cache) Drop(ctx context.Context, contestID string) error {
	_, err := c.run(ctx, dropScript, contestID)
	return err
}

// headArgs are what scripts store of a contest: version, contest, size, deep and mark.
func (c *Cache) headArgs(part *ranking.Partition) ([]string, error) {
	form, err := wire.EncodePartition(part)
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal(form)
	return []string{
		versionText(part.Version), string(settings), text(int64(part.CacheSize)), strconv.FormatBool(c.Deep(part)), markText(part.Mark),
	}, err
}

func versionText(v ranking.Version) string { return text(v.Counter) + "-" + text(v.Nonce) }

func text(n int64) string { return strconv.FormatInt(n, 10) }

// integer reads a number that a script wrote. Anything else reads as zero,
// which matches no version and is long unchecked.
func integer(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

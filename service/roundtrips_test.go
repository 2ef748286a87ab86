package service_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// A countingConn counts the packets that a client sends, each of which awaits an answer.
// The check for a switchover comes with time and not with work, and is left out.
type countingConn struct {
	net.Conn
	packets *atomic.Int64
}

func (c countingConn) Write(packet []byte) (int, error) {
	if !strings.Contains(string(packet), "@@global.read_only") {
		c.packets.Add(1)
	}
	return c.Conn.Write(packet)
}

func TestWarmWritesAndRanksTakeFewRoundTrips(t *testing.T) {
	var packets atomic.Int64
	mysql.RegisterDialContext("counted", func(ctx context.Context, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		return countingConn{conn, &packets}, err
	})
	s := site.New(t, strings.Replace(site.NewDatabase(t), "@tcp(", "@counted(", 1), site.Redis{}, 1)
	s.Instances[0].DB.Shape.Entries = 256 // as outside tests, where a range is seldom split
	s.Create(`{}`)
	const users = 600
	post := func(round, count int) {
		scores := make([]string, count)
		for i := range scores {
			scores[i] = fmt.Sprintf(`{"user_id": "u%d", "score": %d, "event_id": "%d-%d"}`, i*37%users, i%7+1, round, i)
		}
		s.Do(http.MethodPost, "/contests/c/scores/batch?rank=true", `{"scores": [`+strings.Join(scores, ",")+`]}`).Expect(http.StatusOK)
	}
	post(0, users)

	// The median passes over a round that opens a connection, or splits or reads a range.
	median := func(work func(round int)) int64 {
		counts := make([]int64, 21)
		for round := range counts {
			before := packets.Load()
			work(1 + round)
			counts[round] = packets.Load() - before
		}
		slices.Sort(counts)
		return counts[len(counts)/2]
	}
	partitions := int64(max(1, s.Partitions))
	require.EqualValues(t, 3, median(func(round int) { s.Score(fmt.Sprint("u", round), 1) }), "one score")
	if batch := median(func(round int) { post(round, 20) }); partitions == 1 {
		require.EqualValues(t, 3, batch, "a batch with ranks")
	} else {
		require.LessOrEqual(t, batch, 6*partitions, "a batch with ranks, which is checked and counted in each partition")
	}
	require.Equal(t, partitions+1, median(func(round int) {
		s.Get(fmt.Sprint("/contests/c/leaderboard/u", round)).Expect(http.StatusOK)
	}), "a rank with its profile")
}

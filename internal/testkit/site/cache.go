package site

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// HeadKey is the Redis key of the contest's head. With partitions it is that of [Site.OneLog], as are the next two.
func (s *Site) HeadKey() string { return s.HeadKeyOf(s.OneLog()) }

// ZSetKey is the key of the overall board.
func (s *Site) ZSetKey() string { return s.Instance(0).Cache.Key(s.OneLog(), "board:live||") }

// UsersKey is the key of the hash that joins it in a deep cache.
func (s *Site) UsersKey() string { return s.Instance(0).Cache.Key(s.OneLog(), "users:live||") }

// HeadKeyOf is the key of any partition's head.
func (s *Site) HeadKeyOf(partitionID string) string {
	return s.Instance(0).Cache.Key(partitionID, "head")
}

// TopThree starts a cached site whose contest has five users in one log, and caches three.
func TopThree(t *testing.T) *Site {
	s := Cached(t)
	s.Create(`{"cache_size":3,"operator":"set"}`)
	s.LadderInOneLog(5)
	return s
}

// LadderTop is the top of a TopThree site at its start.
const LadderTop = "1 u1 5, 2 u2 4, 3 u3 3"

// Deep starts a cached site with tiny limits, so that a board of a few users
// counts as deep and its backfill takes many steps.
func Deep(t *testing.T) *Site {
	s := Cached(t)
	for _, in := range s.Instances {
		in.Cache.Depths = cache.Depths{Shallow: 4, Top: 2, Chunk: 3, Piece: 2}
	}
	return s
}

// DeepFilled starts a Deep site whose contest has u1 to u20 in one log, all of them cached.
func DeepFilled(t *testing.T) *Site {
	s := Deep(t)
	s.Create(`{"cache_size":"all","operator":"set"}`)
	s.LadderInOneLog(20)
	s.ExpectCached(Board + "?offset=2")
	return s
}

// ExpectTop reads the top 3 once, and checks it and its X-Cache header. Its users are those of [Site.InOneLog].
func (s *Site) ExpectTop(want, cacheStatus string) {
	s.T.Helper()
	reply := s.Instance(1).Get(Board + "?limit=3")
	require.Equal(s.T, s.InOneLog(want), reply.Board().Entries.String())
	require.Equal(s.T, cacheStatus, reply.Header.Get("X-Cache"))
}

// ExpectCached repeats a read until the cache answers it. Every reply on the
// way must equal the database's.
func (s *Site) ExpectCached(path string) {
	s.T.Helper()
	want := s.StartWithoutRedis().Get(path).Expect(http.StatusOK).Body
	Await(s.T, "a hit on "+path, func() bool {
		reply := s.Instance(1).Get(path)
		require.Equal(s.T, want, reply.Body, path)
		return reply.Header.Get("X-Cache") == "hit"
	})
}

// AwaitHit repeats a read until the cache answers it.
func (s *Site) AwaitHit(path string) {
	s.T.Helper()
	Await(s.T, "a hit on "+path, func() bool { return s.Get(path).Header.Get("X-Cache") == "hit" })
}

// AgeCache backdates the last version check, so that the next read checks again.
func (s *Site) AgeCache() {
	require.Less(s.T, cache.TrustFor, time.Second)
	for _, id := range s.partitionIDs() {
		require.NoError(s.T, s.Redis.Client.HIncrBy(s.T.Context(), s.HeadKeyOf(id), "checked", -cache.TrustFor.Milliseconds()).Err())
	}
}

// CommitOnly writes a score to the database and does not tell the cache. It
// returns the update that the cache would have been sent.
func (s *Site) CommitOnly(user string, score int64) ranking.Commit {
	request := ranking.Request{Drafts: []ranking.Draft{{Kind: ranking.KindScore, UserID: user, Score: ranking.Decimal{Units: score}}}}
	commit, err := s.Instance(0).DB.Write(s.T.Context(), s.PartitionOf("c", user), func(tx *repository.Tx) error {
		ledger, err := ranking.OpenLedger(tx.Partition, ranking.InstantOf(s.Now()), tx, []ranking.Request{request})
		require.NoError(s.T, err)
		_, err = ledger.Apply(request)
		require.NoError(s.T, err)
		require.NoError(s.T, tx.Append(ledger.Events()))
		return tx.Revise(ledger.Updates())
	})
	require.NoError(s.T, err)
	return commit
}

package cache_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// cacheCommands are those that docs/operations.md tells an operator to allow.
const cacheCommands = "+eval +evalsha +scan +time +unlink +pexpire +pexpireat +pexpiretime +pttl " +
	"+hdel +hexists +hget +hkeys +hlen +hmget +hset +zadd +zcard +zrange +zrank +zrem +zremrangebyrank +zrevrank"

// restrict gives a deployment's URL a user who may run only some commands.
func restrict(t *testing.T, d site.Redis, commands string) site.Redis {
	for _, master := range d.Masters {
		rules := strings.Fields("reset on >secret ~leaderboard:* " + commands)
		require.NoError(t, master.ACLSetUser(t.Context(), "app", rules...).Err())
	}
	d.URL = strings.Replace(d.URL, "://", "://app:secret@", 1)
	return d
}

func TestTheCacheWorksUnderTheDocumentedACL(t *testing.T) {
	t.Parallel()
	for name, deploy := range map[string]func(*testing.T) site.Redis{
		"one server": func(t *testing.T) site.Redis {
			return restrict(t, site.RedisOn(t, testkit.StartRedis(t)), cacheCommands+" +select")
		},
		"cluster": func(t *testing.T) site.Redis {
			return restrict(t, site.NewCluster(t), cacheCommands+" +cluster|shards +asking")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := site.New(t, site.NewDatabase(t), deploy(t), 1)
			in := s.Instance(0)
			in.Cache.Depths = cache.Depths{Shallow: 4, Top: 2, Chunk: 3, Piece: 2}
			require.NoError(t, in.Cache.Check(t.Context()))
			require.Empty(t, s.Redis.Keys(t))
			// From here on the counts show what the cache itself calls.
			for _, master := range s.Redis.Masters {
				require.NoError(t, master.ConfigResetStat(t.Context()).Err())
			}

			s.Create(`{"cache_size":3,"operator":"set","ties":"shared"}`)
			s.Ladder(12)
			s.ExpectCached(site.Board + "?limit=3")
			s.Score("A", 20)
			s.ExpectCached(site.Board + "?limit=3&fresh=true")

			s.Patch(site.Contest, `{"cache_size":"all"}`).Expect(http.StatusOK)
			s.ExpectCached(site.Board + "/u9?around=1")
			s.Score("u9", 30)
			s.ExpectCached(site.Board + "/u9?around=1")
			require.Empty(t, s.Verify())
			// An erasure looks into the boards that wait to catch up.
			s.StartWithoutRedis().Post(site.Scores, site.ScoreJSON("missed", 1)).Result()
			s.Delete("/users/u3?erase=true").Expect(http.StatusNoContent)
			require.True(t, s.Redis.Client.Expire(t.Context(), s.HeadKey(), time.Minute).Val())
			s.ExpectCached(site.Board + "/u5?fresh=true")
			s.Delete(site.Contest).Expect(http.StatusNoContent)
			require.Empty(t, s.Redis.Keys(t))

			var called string
			for _, master := range s.Redis.Masters {
				denied, err := master.ACLLog(t.Context(), 10).Result()
				require.NoError(t, err)
				require.Empty(t, deniedCommands(denied))
				called += master.Info(t.Context(), "commandstats").Val()
			}
			for command := range strings.FieldsSeq(cacheCommands) {
				require.Contains(t, called, "cmdstat_"+command[1:]+":", "the ACL allows more than is needed")
			}
		})
	}
}

func deniedCommands(log []*redis.ACLLogEntry) (commands []string) {
	for _, entry := range log {
		commands = append(commands, entry.Object)
	}
	return commands
}

func TestTheCheckNamesEachCommandThatAnACLLacks(t *testing.T) {
	t.Parallel()
	deployment := site.RedisOn(t, testkit.StartRedis(t))
	for command := range strings.FieldsSeq(strings.ReplaceAll(cacheCommands, "+", "")) {
		c, err := cache.Open(restrict(t, deployment, cacheCommands+" +select -"+command).URL, slog.New(slog.NewTextHandler(t.Output(), nil)))
		require.NoError(t, err)
		require.Regexp(t, `(?i)('`+command+`'|\(refused: `+command+`\))`, c.Check(t.Context()))
		require.NoError(t, c.Close())
	}
}

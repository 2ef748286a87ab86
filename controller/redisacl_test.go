package controller_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/testenv"
)

// cacheCommands are those that docs/operations.md tells an operator to allow.
const cacheCommands = "+eval +evalsha +scan +time +unlink +pexpire +pexpireat +pexpiretime +pttl " +
	"+hdel +hexists +hget +hkeys +hlen +hmget +hset +zadd +zcard +zrange +zrank +zrem +zremrangebyrank +zrevrank"

// restrict gives a deployment's URL a user who may run only some commands.
func restrict(t *testing.T, d redisDeployment, commands string) redisDeployment {
	for _, master := range d.masters {
		rules := strings.Fields("reset on >secret ~leaderboard:* " + commands)
		require.NoError(t, master.ACLSetUser(t.Context(), "app", rules...).Err())
	}
	d.url = strings.Replace(d.url, "://", "://app:secret@", 1)
	return d
}

func TestTheCacheWorksUnderTheDocumentedACL(t *testing.T) {
	t.Parallel()
	for name, deploy := range map[string]func(*testing.T) redisDeployment{
		"one server": func(t *testing.T) redisDeployment {
			return restrict(t, plainRedis(t, testenv.StartRedis(t)), cacheCommands+" +select")
		},
		"cluster": func(t *testing.T) redisDeployment {
			return restrict(t, newCluster(t), cacheCommands+" +cluster|shards +asking")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, newDatabase(t), deploy(t), 1)
			in := s.instance(0)
			in.cache.Depths = cache.Depths{Shallow: 4, Top: 2, Chunk: 3, Piece: 2}
			require.NoError(t, in.cache.Check(t.Context()))
			require.Empty(t, s.redis.keys(t))
			// From here on the counts show what the cache itself calls.
			for _, master := range s.redis.masters {
				require.NoError(t, master.ConfigResetStat(t.Context()).Err())
			}

			s.create(`{"cache_size":3,"operator":"set","ties":"shared"}`)
			s.ladder(12)
			s.expectCached(board + "?limit=3")
			s.score("A", 20)
			s.expectCached(board + "?limit=3&fresh=true")

			s.Patch(contest, `{"cache_size":"all"}`).Expect(http.StatusOK)
			s.expectCached(board + "/u9?around=1")
			s.score("u9", 30)
			s.expectCached(board + "/u9?around=1")
			require.Empty(t, s.audit(false))
			// An erasure looks into the boards that wait to catch up.
			s.start("").Post(scores, scoreJSON("missed", 1)).Result()
			s.Delete("/users/u3?erase=true").Expect(http.StatusNoContent)
			require.True(t, s.redis.client.Expire(t.Context(), headKey, time.Minute).Val())
			s.expectCached(board + "/u5?fresh=true")
			s.Delete(contest).Expect(http.StatusNoContent)
			require.Empty(t, s.redis.keys(t))

			var called string
			for _, master := range s.redis.masters {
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
	deployment := plainRedis(t, testenv.StartRedis(t))
	for command := range strings.FieldsSeq(strings.ReplaceAll(cacheCommands, "+", "")) {
		c, err := cache.Open(restrict(t, deployment, cacheCommands+" +select -"+command).url, slog.New(slog.NewTextHandler(t.Output(), nil)))
		require.NoError(t, err)
		require.Regexp(t, `(?i)('`+command+`'|\(refused: `+command+`\))`, c.Check(t.Context()))
		require.NoError(t, c.Close())
	}
}

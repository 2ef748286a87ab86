package main

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

func TestInstancesFollowASwitchover(t *testing.T) {
	t.Parallel()
	const promised, poll = 10 * time.Second, 20 * time.Millisecond
	const scores, fresh = "/contests/c/scores", "/contests/c/leaderboard?fresh=true"
	mysql, dir := testkit.StartReplicatedMySQL(t), t.TempDir()
	flags := []string{"--api-key", testkit.APIKey, "--mysql", mysql.NewDatabase(t), "--redis", testkit.SharedRedis(t).NewDatabase(t)}
	writer, reader := serve(t, dir, flags...), serve(t, dir, flags...)
	writer.Put("/contests/c", `{}`).Expect(http.StatusCreated)
	writer.Post(scores, `{"user_id":"A","score":1}`).Result()
	require.Equal(t, "1 A 1", reader.Get(fresh).Board().Entries.String())

	// await repeats a request, which keeps the instance's connections from going idle.
	var deadline time.Time
	await := func(what string, holds func() bool) {
		t.Helper()
		for ; !holds(); time.Sleep(poll) {
			require.True(t, time.Now().Before(deadline), "%s within %v", what, promised)
		}
	}
	ready := func(s *server) bool { return s.Get("/readyz").Status == http.StatusOK }

	mysql.Primary.Exec(t, "SET GLOBAL read_only = ON")
	deadline = time.Now().Add(promised)
	await("both instances are unready while there is no primary", func() bool { return !ready(writer) && !ready(reader) })
	mysql.Primary.Exec(t, "SET GLOBAL read_only = OFF")
	await("both are ready again", func() bool { return ready(writer) && ready(reader) })
	writer.Post(scores, `{"user_id":"A","score":1}`).Result()

	// The old primary now gets nothing from the new one, so a read of it shows.
	mysql.SwitchOver(t, 0)
	mysql.Replica.Exec(t, "STOP REPLICA")
	deadline = time.Now().Add(promised)
	await("a write is taken", func() bool {
		return writer.Post(scores, `{"user_id":"B","score":3,"event_id":"b"}`).Status == http.StatusOK
	})
	for _, s := range []*server{reader, writer} {
		await("a fresh read shows it", func() bool {
			reply := s.Get(fresh)
			return reply.Status == http.StatusOK && reply.Board().Entries.String() == "1 B 3, 2 A 2"
		})
		s.Get("/readyz").Expect(http.StatusOK)
		s.stop(t)
		require.Contains(t, s.output.String(), "read-only")
	}
}

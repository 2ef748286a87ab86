package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/topic"
)

func TestTheImagesHealthCheckSeesAConsumerAndAServer(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../../Dockerfile")
	require.NoError(t, err)
	// Each of the image's addresses becomes a free one on loopback.
	free := map[string]string{}
	dockerfile := regexp.MustCompile(`(0\.0\.0\.0|127\.0\.0\.1):\d+`).ReplaceAllStringFunc(string(text), func(addr string) string {
		_, port, _ := strings.Cut(addr, ":")
		if free[port] == "" {
			free[port] = fmt.Sprint("127.0.0.1:", testkit.FreePort(t))
		}
		return free[port]
	})
	var check []string
	checkJSON := regexp.MustCompile(`(?s)HEALTHCHECK.*?CMD (\[.*?\])`).FindStringSubmatch(dockerfile)[1]
	require.NoError(t, json.Unmarshal([]byte(checkJSON), &check))
	dir, broker := t.TempDir(), topic.Start(t, 1)
	inImage := func(args ...string) *exec.Cmd {
		cmd := command(t, dir, args...)
		cmd.Env = append(cmd.Env, regexp.MustCompile(`LEADERBOARD_\w*ADDR=\S+`).FindAllString(dockerfile, -1)...)
		return cmd
	}
	isHealthy := func() bool { return inImage(check[1:]...).Run() == nil }

	consume := []string{"consume", "--topic", topic.Scores, "--brokers", broker.Addr}
	consumer := runConsumer(t, inImage(consume...))
	require.True(t, isHealthy())
	beside := runConsumer(t, inImage(consume...)) // It shares the network, and finds the address taken.
	require.NoError(t, beside.end(syscall.SIGTERM))
	require.NoError(t, consumer.end(syscall.SIGTERM))
	require.False(t, isHealthy())

	server := startServer(t, inImage("serve"))
	require.True(t, isHealthy())
	server.stop(t)
}

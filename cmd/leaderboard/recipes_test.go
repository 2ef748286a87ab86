package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheRecipesPrintWhatTheySay(t *testing.T) {
	page, err := os.ReadFile("../../docs/recipes.md")
	require.NoError(t, err)
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] += block[2]
	}
	require.GreaterOrEqual(t, strings.Count(blocks["json"], "\n"), 4)

	dir := t.TempDir()
	s := serve(t, dir)
	defer s.stop(t)
	program, err := os.Executable()
	require.NoError(t, err)
	shell := exec.CommandContext(t.Context(), "bash", "-ec", `leaderboard() { `+asMain+`=1 "$0" "$@"; }`+"\n"+blocks["sh"], program)
	shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "URL=" + s.URL}
	out, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, blocks["json"], string(out))
}

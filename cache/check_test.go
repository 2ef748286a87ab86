package cache

import (
	"io/fs"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCheckTriesEveryCommandThatAScriptCalls(t *testing.T) {
	names, err := fs.Glob(sources, "lua/*.lua")
	require.NoError(t, err)
	call, found := regexp.MustCompile(`call(?:_with)?\(('\w+')`), 0
	for _, name := range names {
		source, err := sources.ReadFile(name)
		require.NoError(t, err)
		for _, match := range call.FindAllStringSubmatch(string(source), -1) {
			require.Contains(t, checkSource, "{ "+match[1], name)
			found++
		}
	}
	require.Positive(t, found)
}

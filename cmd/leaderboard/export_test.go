package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExportWritesAByteOrderMarkWhenAsked(t *testing.T) {
	dir := t.TempDir()
	succeeds(t, dir, "seed", "--contest", "c", "--users", "3")
	require.Equal(t, "\xef\xbb\xbf"+succeeds(t, dir, "export", "--contest", "c"), succeeds(t, dir, "export", "--contest", "c", "--bom"))
	require.Contains(t, fails(t, dir, "export", "--contest", "c", "--bom", "--format", "ctftime"), "only for the format csv")
}

func TestExportWritesAnEntryToALine(t *testing.T) {
	dir := t.TempDir()
	succeeds(t, dir, "seed", "--contest", "c", "--users", "3")
	require.Regexp(t, `^(\{"rank":\d,"user_id":"u\d","score":.*\}\n){3}$`, succeeds(t, dir, "export", "--contest", "c", "--format", "jsonl"))
}

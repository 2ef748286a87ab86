package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestImportingASheetAgainCountsEachRoundOnceAndInItsOrder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	api := serveForImport(t, dir)
	const sheet = "Team,Maps,Film,Food\nElks,9,8,1\nYaks,1,2,20\n"
	for contest, settings := range map[string]string{"whole": `{}`, "split": `{"partitions":3}`} {
		two := strings.Fields("--user-column Team --score-column Film --score-column Maps --contest " + contest)
		three := func(more ...string) []string { return append(append(more, "--score-column", "Food"), two...) }
		mustImport(t, dir, sheet, append(two, "--create", settings)...)
		require.Regexp(t, "nothing was loaded: .*4 of the 4 results.*--replace.*--add", mustNotImport(t, dir, sheet, three()...))
		require.Contains(t, mustImport(t, dir, sheet, three("--replace")...), "Voided 4 scores")
		require.Equal(t, "1 Yaks 23, 2 Elks 18", standingOf(api, contest))
		require.Contains(t, api.Get("/contests/"+contest).Body, `"task_order":["Maps","Film","Food"]`)
		mustImport(t, dir, sheet, three("--add")...)
		require.Equal(t, "1 Yaks 46, 2 Elks 36", standingOf(api, contest))
	}
	require.Contains(t, mustNotImport(t, dir, sheet, "--contest", "whole", "--add", "--replace"), "can't be used together")
}

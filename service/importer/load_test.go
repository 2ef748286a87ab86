package importer

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

// The real limit takes half a million events to reach, so this test sets its own.
func TestAChunkThatIsTooLargeToReplayIsSplit(t *testing.T) {
	const replayable, longLogLine = 3, 7
	events := make([]pendingEvent, 10)
	for i := range events {
		events[i].Line = i + 1
	}
	var committed []int
	l := loader{skipInvalid: true, progress: func(int) {}}
	require.NoError(t, l.submitInParts(t.Context(), events, func(_ context.Context, part []pendingEvent) error {
		if len(part) > replayable {
			return ranking.ErrReplayTooLarge
		}
		var lines []int
		for i, event := range part {
			if event.Line == longLogLine {
				return &ranking.ItemError{Index: i, Err: ranking.ErrReplayTooLarge}
			}
			lines = append(lines, event.Line)
		}
		committed = append(committed, lines...)
		return nil
	}))
	require.Equal(t, []int{1, 2, 3, 4, 5, 6, 8, 9, 10}, committed)
	require.Equal(t, []int{longLogLine}, BadLines(l.Skipped))
}

func TestARowWithTwoFaultsIsCountedOnce(t *testing.T) {
	var bad BadRows
	for n := range 4 * MaxReportedRows {
		bad.add(results.LineError{Line: 1 + n%(2*MaxReportedRows)})
	}
	require.Equal(t, 2*MaxReportedRows, bad.Count)
}

package service

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/results"
)

// The events are those that the first release wrote for each file, with --skip-invalid.
func TestAFileThatTheFirstReleaseImportedCountsOnce(t *testing.T) {
	t.Parallel()
	score := func(userID string, units int64, eventID string) ranking.Draft {
		return ranking.Draft{Kind: ranking.KindScore, UserID: userID, Score: ranking.Decimal{Units: units}, EventID: eventID}
	}
	for name, c := range map[string]struct {
		content  string
		columns  results.Columns
		logged   []ranking.Draft
		loaded   Loaded
		standing string
	}{
		"read as before": {
			content: "user_id,score\nann,7\nbo,2\n",
			logged:  []ranking.Draft{score("ann", 7, "import-y1kVprDDye8DMw9V-1"), score("bo", 2, "import-y1kVprDDye8DMw9V-2")},
			loaded:  Loaded{Duplicates: 2}, standing: "ann 7, bo 2",
		},
		"a row that was skipped": {
			content: "user_id,score\nann,-3\nbo,E\ncy,+2\n",
			logged:  []ranking.Draft{score("ann", -3, "import-VM0oC0ggQaFFSGEr-1"), score("cy", 2, "import-VM0oC0ggQaFFSGEr-2")},
			loaded:  Loaded{New: 1, Duplicates: 2}, standing: "cy 2, bo 0, ann -3",
		},
		"a row that was misread": {
			content: "user_id,score\nann,1:00\nbo,+4\n",
			logged:  []ranking.Draft{score("ann", 60, "import-cqAaBLJL90bEuZf1-1"), score("bo", 4, "import-cqAaBLJL90bEuZf1-2")},
			loaded:  Loaded{New: 1, Duplicates: 1}, standing: "bo 64, ann 60",
		},
		"a column that was ignored": {
			content: "user_id,R1,R2\nann,7,1\nbo,2,-\n",
			columns: results.Columns{Score: "R1", Further: &results.FurtherColumns{Score: []string{"R2"}}},
			logged:  []ranking.Draft{score("ann", 1, "import-tUeaLH3Q8wiagjrb-1")},
			loaded:  Loaded{New: 3}, standing: "ann 8, bo 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			it, options := newImportTarget(t, `{}`), results.Options{Columns: c.columns}
			_, err := it.Submit(t.Context(), "c", ranking.Request{Drafts: c.logged})
			require.NoError(t, err)
			require.Equal(t, c.loaded, it.loadWith("", c.content, options))
			require.Equal(t, c.standing, it.standing())
			require.Zero(t, it.loadWith("", c.content, options).New)
			it.loadWith("a name", c.content, options)
			require.Equal(t, c.standing, it.standing())
		})
	}
}

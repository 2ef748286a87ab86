package transfer_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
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
		loaded   service.Loaded
		standing string
	}{
		"read as before": {
			content: "user_id,score\nann,7\nbo,2\n",
			logged:  []ranking.Draft{score("ann", 7, "import-y1kVprDDye8DMw9V-1"), score("bo", 2, "import-y1kVprDDye8DMw9V-2")},
			loaded:  service.Loaded{Duplicates: 2}, standing: "ann 7, bo 2",
		},
		"a row that was skipped": {
			content: "user_id,score\nann,-3\nbo,E\ncy,+2\n",
			logged:  []ranking.Draft{score("ann", -3, "import-VM0oC0ggQaFFSGEr-1"), score("cy", 2, "import-VM0oC0ggQaFFSGEr-2")},
			loaded:  service.Loaded{New: 1, Duplicates: 2}, standing: "cy 2, bo 0, ann -3",
		},
		"a row that was misread": {
			content: "user_id,score\nann,1:00\nbo,+4\n",
			logged:  []ranking.Draft{score("ann", 60, "import-cqAaBLJL90bEuZf1-1"), score("bo", 4, "import-cqAaBLJL90bEuZf1-2")},
			loaded:  service.Loaded{New: 1, Duplicates: 1}, standing: "bo 64, ann 60",
		},
		"nicknames of two lines": {
			content: "user_id,nickname,score\nann,\"Ann\nAC\",1:00\nbo,\"Bo\nRC\",+4\n",
			logged:  []ranking.Draft{score("ann", 60, "import-cqAaBLJL90bEuZf1-1"), score("bo", 4, "import-cqAaBLJL90bEuZf1-2")},
			loaded:  service.Loaded{New: 1, Duplicates: 1}, standing: "bo 64, ann 60",
		},
		"a column that was ignored": {
			content: "user_id,R1,R2\nann,7,1\nbo,2,-\n",
			columns: results.Columns{Score: "R1", Further: &results.FurtherColumns{Score: []string{"R2"}}},
			logged:  []ranking.Draft{score("ann", 1, "import-tUeaLH3Q8wiagjrb-1")},
			loaded:  service.Loaded{New: 3}, standing: "ann 8, bo 2",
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

// Reading a plus as a sign, or only the last column, gives the events of the first release.
func TestMendingAFormerImportKeepsWhatWasDoneByHand(t *testing.T) {
	t.Parallel()
	const gaps, rounds = "user_id,score\nann,1:00\nbo,+4\ncy,+5\n", "user_id,nickname,R1,R2\nann,Ann,7,1\nbo,Bo,2,3\n"
	asSigns := results.Options{Plus: results.PlusSign}
	lastRound := results.Options{Columns: results.Columns{Score: "R2"}}
	bothRounds := results.Options{Columns: results.Columns{Score: "R1", Further: &results.FurtherColumns{Score: []string{"R2"}}}}
	submit := func(d ranking.Draft) func(importTarget) error {
		return func(it importTarget) error {
			_, err := it.Submit(it.t.Context(), "c", ranking.Request{Drafts: []ranking.Draft{d}})
			return err
		}
	}
	voidSecond := submit(ranking.Draft{Kind: ranking.KindVoid, TargetSeq: 2})
	replaceSecond := submit(ranking.Draft{Kind: ranking.KindScore, UserID: "bo", Score: ranking.Decimal{Units: 70}, TargetID: "import-coBKZ06wvj1FlBgv-2"})
	erase := func(it importTarget) error { return it.Erase(it.t.Context(), "bo") }
	for name, c := range map[string]struct {
		content       string
		former, today results.Options
		byHand        func(importTarget) error
		standing      string
	}{
		"a void":              {gaps, asSigns, results.Options{}, voidSecond, "cy 65, ann 60"},
		"a replacement":       {gaps, asSigns, results.Options{}, replaceSecond, "bo 70, cy 65, ann 60"},
		"a void of one round": {rounds, lastRound, bothRounds, voidSecond, "ann 8, bo 2"},
		"an erasure":          {rounds, lastRound, bothRounds, erase, "ann 8"},
	} {
		t.Run(name, func(t *testing.T) {
			it := newImportTarget(t, `{}`)
			it.loadWith("", c.content, c.former)
			require.NoError(t, c.byHand(it))
			it.loadWith("", c.content, c.today)
			require.Equal(t, c.standing, it.standing())
			require.Zero(t, it.loadWith("", c.content, c.today).New)
		})
	}
}

func TestAWorkbookThatTheFirstReleaseRefusedLoadsBesideOtherScores(t *testing.T) {
	t.Parallel()
	for name, sheets := range map[string]map[string][][]string{
		"another sheet has the last column": {"Sheet1": {{"user_id", "R1", "R2"}, {"ann", "1", "2"}}, "Notes": {{"user_id", "R2"}}},
		"the header has an escape":          {"Sheet1": {{"user_id", "R1", "R_x0032_"}, {"ann", "1", "2"}}},
	} {
		t.Run(name, func(t *testing.T) {
			book := excelize.NewFile()
			defer book.Close()
			for sheet, rows := range sheets {
				_, err := book.NewSheet(sheet)
				require.NoError(t, err)
				for i, row := range rows {
					for j, text := range row { // as an inline text, whose escapes excelize leaves alone
						require.NoError(t, book.SetCellDefault(sheet, fmt.Sprintf("%c%d", 'A'+j, i+1), text))
					}
				}
			}
			content, err := book.WriteToBuffer()
			require.NoError(t, err)
			it := newImportTarget(t, `{}`)
			it.mustLoad("user_id,score\nbo,1\n")
			it.loadWith("", content.String(), results.Options{Columns: results.Columns{Score: "R1", Further: &results.FurtherColumns{Score: []string{"R2"}}}})
			require.Equal(t, "ann 3, bo 1", it.standing())
		})
	}
}

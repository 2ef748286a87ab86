package importer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/service/export"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

func (it importTarget) exportWithMetadata() string {
	var out strings.Builder
	require.NoError(it.t, it.Exporter.Export(it.t.Context(), read.Query{ContestID: "c", Trusted: true, Metadata: true}, export.FileType{Format: export.CSV}, &out))
	return out.String()
}

func TestMetadataIsImportedFromEachFormatAndFromAnExport(t *testing.T) {
	t.Parallel()
	const want = `rank,user_id,nickname,score,penalty,achieved_at,metadata
1,ann,,7,0,2025-01-01T00:00:00Z,"{""car"":2,""replay"":""r,1""}"
2,bo,,2,0,2025-01-01T00:00:00Z,
`
	for _, content := range []string{
		want,
		"User ID;Score;At;Metadata\nann;7;2025-01-01;{\"replay\": \"r,1\", \"car\": 2}\nbo;2;2025-01-01;\n",
		`{"user_id":"ann","score":7,"at":"2025-01-01","metadata":{"replay":"r,1","car":2}}` + "\n" + `{"user_id":"bo","score":2,"at":"2025-01-01"}`,
	} {
		it := newImportTarget(t, `{}`)
		require.Equal(t, 2, it.mustLoad(content).New, content)
		require.Equal(t, 2, it.mustLoad(want).Duplicates, content)
		require.Equal(t, want, it.exportWithMetadata())
	}
}

func TestAColumnOfNotesNamedMetadataIsPassedOver(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	require.Equal(t, 1, it.mustLoad("user_id,score,metadata\nann,7,fast\n").New)
	_, err := it.load("user_id,score,metadata\nann,7,fast\nbo,1,{}\n", false)
	require.ErrorContains(t, err, "line 2: metadata must be a JSON object")
}

func TestARowThatWasLoadedWithoutItsMetadataIsRefusedWithIt(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	it.mustLoad("user_id,score,event_id\nann,7,e\n")
	_, err := it.load("user_id,score,event_id,metadata\nann,7,e,{}\n", false)
	require.ErrorContains(t, err, "line 2: ")
	require.ErrorContains(t, err, "event_id")
	require.Equal(t, 1, it.mustLoad("user_id,score,event_id,notes\nann,7,e,{}\n").Duplicates)
}

func TestAnImportKeepsToTheLimitsAndTheSeal(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{"min_score":0}`)
	_, err := it.load("user_id,score\nann,7\nbo,-5\n", false)
	require.ErrorContains(t, err, "line 3: the score -5 is below")
	require.NoError(t, it.Contests.Seal(t.Context(), "c", "", ""))
	_, err = it.load("user_id,score\nann,7\n", true)
	require.ErrorContains(t, err, "sealed")
}

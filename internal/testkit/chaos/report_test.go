package chaos

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// An endedTest has the outcome that it is given, and keeps what is logged.
type endedTest struct {
	testing.TB
	failed bool
	log    string
}

func (t *endedTest) Failed() bool                    { return t.failed }
func (t *endedTest) Logf(format string, args ...any) { t.log += fmt.Sprintf(format, args...) }

func TestASavedHistoryGetsTheVerdictOfItsRun(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			h, run := soundHistory(), &endedTest{TB: t, failed: true}
			c.alter(h.Contests[0])
			saveIfFailed(run, h, filepath.Join(t.TempDir(), "not yet made"))
			_, path, found := strings.Cut(run.log, "-chaos.recheck ")
			require.True(t, found, run.log)

			var out strings.Builder
			require.Equal(t, fmt.Sprint(h.Check()), fmt.Sprint(Recheck(&out, path)))
			require.Contains(t, out.String(), "seed 7, 1 faults\ncontest c: 3 writes")
		})
	}
}

func TestARunThatPassesSavesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "histories")
	saveIfFailed(&endedTest{TB: t}, soundHistory(), dir)
	require.NoDirExists(t, dir)
}

func TestAFileThatIsNoHistoryDoesNotPass(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.json")
	require.ErrorIs(t, Recheck(io.Discard, path), os.ErrNotExist)
	for text, mentions := range map[string]string{`{"Seed":1,"Cont`: "not a saved history", `{}`: "no contest"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		require.ErrorContains(t, Recheck(io.Discard, path), mentions)
	}
}

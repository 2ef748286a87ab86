package main

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// releasesDir has a folder for each release, written by `make record-release`.
// A folder is never edited afterwards: it stands for the data of real users.
const releasesDir = "testdata/releases"

// jobsTimeout is how long the background jobs that a release left may take.
const jobsTimeout = time.Minute

// A recordedStep is something that a release was asked after its database had
// been saved: a command that succeeded, or a request with its reply.
type recordedStep struct {
	Command []string `json:"command,omitzero"`

	Method  string `json:"method,omitzero"`
	Path    string `json:"path,omitzero"`
	Body    string `json:"body,omitzero"`
	Keyless bool   `json:"keyless,omitzero"`
	// AfterJobs marks a reply that is right only once background work is done.
	AfterJobs bool `json:"after_jobs,omitzero"`

	Status      int             `json:"status,omitzero"`
	ContentType string          `json:"content_type,omitzero"`
	JSON        json.RawMessage `json:"json,omitzero"`
	Text        string          `json:"text,omitzero"` // of a reply that is not JSON

	changedBy string // why the reply is no longer the recorded one
}

func TestEveryReleasesDataOpensAndGivesTheSameReplies(t *testing.T) {
	t.Parallel()
	releases, err := os.ReadDir(releasesDir)
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		dir := filepath.Join(releasesDir, release.Name())
		t.Run(release.Name()+"/sqlite", func(t *testing.T) {
			t.Parallel()
			data := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(data, "leaderboard.db"), readGzip(t, filepath.Join(dir, "sqlite.db.gz")), 0o600))
			replayRelease(t, dir, "sqlite.jsonl", "--data-dir", data)
		})
		t.Run(release.Name()+"/mysql", func(t *testing.T) {
			t.Parallel()
			dsn := testkit.SharedMySQL(t).NewDatabase(t)
			db, err := sql.Open("mysql", dsn+"?multiStatements=true")
			require.NoError(t, err)
			defer db.Close()
			_, err = db.Exec(string(readGzip(t, filepath.Join(dir, "mysql.sql.gz"))))
			require.NoError(t, err)
			replayRelease(t, dir, "mysql.jsonl", "--mysql", dsn, "--redis", testkit.SharedRedis(t).NewDatabase(t))
		})
	}
}

func readGzip(t *testing.T, path string) []byte {
	packed, err := os.ReadFile(path)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	return content
}

// replayRelease serves the stores, which migrates them, and takes every recorded
// step in order. Commands run in dir, where the imported files are. The reads on
// either side of a verify are repeated after a rebuild, which must mend nothing.
func replayRelease(t *testing.T, dir, stepsFile string, stores ...string) {
	s := serve(t, dir, append([]string{"--api-key", testkit.APIKey}, stores...)...)
	take := func(steps []recordedStep) {
		for _, step := range steps {
			want := step.today()
			switch {
			case want.Command != nil:
				succeeds(t, dir, slices.Concat(want.Command, stores)...)
			case want.AfterJobs:
				same := func(t *assert.CollectT) { want.assertSameReply(t, s.Client) }
				require.EventuallyWithT(t, same, jobsTimeout, 50*time.Millisecond)
			default:
				want.assertSameReply(t, s.Client)
			}
		}
	}
	rebuilds := 0
	for steps := readSteps(t, filepath.Join(dir, stepsFile)); len(steps) > 0; {
		quiet := steps
		if write := slices.IndexFunc(steps, recordedStep.writes); write >= 0 {
			quiet = steps[:write]
		}
		take(quiet)
		if slices.ContainsFunc(quiet, recordedStep.verifies) {
			require.Contains(t, succeeds(t, dir, append([]string{"rebuild"}, stores...)...), "Differences mended: 0.")
			take(slices.DeleteFunc(slices.Clone(quiet), recordedStep.verifies))
			rebuilds++
		}
		next := min(len(quiet)+1, len(steps))
		take(steps[len(quiet):next])
		steps = steps[next:]
	}
	require.Equal(t, 2, rebuilds, "one of the data as the release left it, and one after further writes")
	s.stop(t)
}

func readSteps(t *testing.T, path string) (steps []recordedStep) {
	lines, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range bytes.Lines(lines) {
		var step recordedStep
		require.NoError(t, json.Unmarshal(line, &step))
		steps = append(steps, step)
	}
	return steps
}

func (s recordedStep) verifies() bool { return slices.Equal(s.Command, []string{"verify"}) }

func (s recordedStep) writes() bool { return s.Method != http.MethodGet && !s.verifies() }

// send makes the step's request, and returns the step with the reply in it.
func (s recordedStep) send(t require.TestingT, c testkit.Client) recordedStep {
	if s.Keyless {
		c = c.Public()
	}
	reply, err := c.Try(s.Method, s.Path, s.Body)
	require.NoError(t, err)
	s.Status, s.ContentType, s.JSON, s.Text = reply.Status, reply.Header.Get("Content-Type"), nil, reply.Body
	if json.Valid([]byte(reply.Body)) {
		s.JSON, s.Text = json.RawMessage(reply.Body), ""
	}
	return s
}

func (s recordedStep) assertSameReply(t require.TestingT, c testkit.Client) {
	got, call := s.send(t, c), s.Method+" "+s.Path+" "+s.Body
	if s.changedBy != "" {
		call += "\nThis reply has changed since the release: " + s.changedBy
	}
	if !assert.Equal(t, s.Status, got.Status, "%s\n%s", call, got.JSON) {
		return
	}
	assert.Equal(t, s.ContentType, got.ContentType, call)
	assert.Equal(t, s.Text, got.Text, call)
	if assert.Equal(t, s.JSON == nil, got.JSON == nil, call) && s.JSON != nil {
		want := decodeExactly(t, s.JSON)
		assert.Equal(t, want, withoutAdditions(decodeExactly(t, got.JSON), want), call)
	}
}

// decodeExactly keeps numbers as they were written, so that 1.50 is not 1.5.
func decodeExactly(t require.TestingT, text json.RawMessage) (value any) {
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}

// withoutAdditions undoes in got what a later release may do to a reply: add a
// field to any object, and reword the detail of an error.
func withoutAdditions(got, want any) any {
	switch got := got.(type) {
	case map[string]any:
		want, _ := want.(map[string]any)
		for name, value := range got {
			recorded, known := want[name]
			switch {
			case !known:
				delete(got, name)
			case name == "detail" && value != "":
				got[name] = recorded
			default:
				got[name] = withoutAdditions(value, recorded)
			}
		}
	case []any:
		want, _ := want.([]any)
		for i := range min(len(got), len(want)) {
			got[i] = withoutAdditions(got[i], want[i])
		}
	}
	return got
}

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
	"github.com/leaderboard-dev/leaderboard/service"
)

var recordInto = flag.String("record-into", "", "the folder for TestRecordRelease to fill")

// jobsPause is long enough for every job of the scenario to finish. Only the recording of a release
// waits for it, and not the tests: a release's program does not say when its jobs are done.
const jobsPause = 8 * time.Second

// TestRecordRelease writes a folder of releasesDir. scripts/record-release.sh
// runs it inside a copy of the release, so all that it calls is that release's.
func TestRecordRelease(t *testing.T) {
	if *recordInto == "" {
		t.Skip("`make record-release` runs this")
	}
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		data := t.TempDir()
		recordRelease(t, storeFlags{DataDir: data}, "sqlite.db.gz", func() ([]byte, error) {
			return os.ReadFile(filepath.Join(data, "leaderboard.db"))
		})
	})
	t.Run("mysql", func(t *testing.T) {
		t.Parallel()
		// A dump names each table's collation, and MariaDB lacks MySQL's default.
		dsn := testkit.StartMySQL(t, "--character-set-server=utf8mb4", "--collation-server=utf8mb4_general_ci").NewDatabase(t)
		config, err := mysql.ParseDSN(dsn)
		require.NoError(t, err)
		host, port, _ := strings.Cut(config.Addr, ":")
		dump := exec.Command("mysqldump", "--no-defaults", "--host", host, "--port", port, "--user", config.User,
			"--single-transaction", "--no-tablespaces", "--hex-blob", "--skip-comments", config.DBName)
		recordRelease(t, storeFlags{MySQL: dsn, DataDir: t.TempDir()}, "mysql.sql.gz", dump.Output)
	})
}

// A releaseRecorder drives a release, and notes its replies.
type releaseRecorder struct {
	t      *testing.T
	stores storeFlags
	server *server
	steps  bytes.Buffer
	// retries are the writes with event ids that made the database.
	retries []recordedStep
}

func recordRelease(t *testing.T, stores storeFlags, savedAs string, readDatabase func() ([]byte, error)) {
	r := &releaseRecorder{t: t, stores: stores}
	r.start()
	r.buildFinishedContests()
	r.buildTasks()
	r.buildUnwiseSettings()
	r.buildLeagues()
	r.buildSeals()
	r.buildUnfinishedJobs()
	r.server.stop(t)
	r.releaseJobs()

	content, err := readDatabase()
	require.NoError(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(content)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	r.save(savedAs, packed.Bytes())

	r.start()
	r.askEverything()
	r.server.stop(t)
	engine, _, _ := strings.Cut(savedAs, ".")
	r.save(engine+".jsonl", r.steps.Bytes())
}

// save replaces a file in one step, since the other engine's recorder may be importing it.
func (r *releaseRecorder) save(name string, content []byte) {
	draft := filepath.Join(*recordInto, filepath.Base(r.t.Name())+".draft")
	require.NoError(r.t, os.WriteFile(draft, content, 0o644))
	require.NoError(r.t, os.Rename(draft, filepath.Join(*recordInto, name)))
}

func (r *releaseRecorder) withStores(args ...string) []string {
	return slices.Concat(args, []string{"--data-dir", r.stores.DataDir, "--mysql", r.stores.MySQL})
}

func (r *releaseRecorder) start() {
	r.server = serve(r.t, *recordInto, r.withStores("--api-key", testkit.APIKey)...)
}

// parseStep reads a request that is written as "METHOD PATH BODY".
func parseStep(request string) recordedStep {
	method, rest, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(rest, " ")
	return recordedStep{Method: method, Path: path, Body: body}
}

// write makes requests that go into the saved database.
func (r *releaseRecorder) write(requests ...string) {
	for _, request := range requests {
		step := parseStep(request).send(r.t, r.server.Client)
		require.Less(r.t, step.Status, http.StatusMultipleChoices, "%s\n%s", request, step.JSON)
		if strings.Contains(step.Body, `"event_id"`) {
			r.retries = append(r.retries, step)
		}
	}
}

// writeIfTaken makes a request that only earlier releases take, and whose effect must still open.
func (r *releaseRecorder) writeIfTaken(request string) {
	step := parseStep(request).send(r.t, r.server.Client)
	require.Less(r.t, step.Status, http.StatusInternalServerError, "%s\n%s", request, step.JSON)
}

func (r *releaseRecorder) run(args ...string) { succeeds(r.t, *recordInto, r.withStores(args...)...) }

func (r *releaseRecorder) note(step recordedStep) {
	encoder := json.NewEncoder(&r.steps)
	encoder.SetEscapeHTML(false)
	require.NoError(r.t, encoder.Encode(step))
}

func (r *releaseRecorder) recordCommand(args ...string) {
	r.run(args...)
	r.note(recordedStep{Command: args})
}

// record notes a step with its reply. If its query begins with a limit, the page
// that its cursor leads to is noted too. The status guards against a slip in
// the scenario.
func (r *releaseRecorder) record(status int, step recordedStep) {
	step = step.send(r.t, r.server.Client)
	assert.Equal(r.t, status, step.Status, "%s %s\n%s", step.Method, step.Path, step.JSON)
	r.note(step)
	var page struct {
		NextCursor string `json:"next_cursor"`
	}
	if step.JSON != nil {
		require.NoError(r.t, json.Unmarshal(step.JSON, &page))
	}
	if page.NextCursor != "" && strings.Contains(step.Path, "?limit=") && !strings.Contains(step.Path, "cursor=") {
		step.Path += "&cursor=" + page.NextCursor
		r.record(status, step)
	}
}

func (r *releaseRecorder) ask(status int, requests ...string) {
	for _, request := range requests {
		r.record(status, parseStep(request))
	}
}

func (r *releaseRecorder) askKeyless(status int, requests ...string) {
	for _, request := range requests {
		step := parseStep(request)
		step.Keyless = true
		r.record(status, step)
	}
}

func (r *releaseRecorder) askAfterJobs(status int, requests ...string) {
	time.Sleep(jobsPause)
	for _, request := range requests {
		step := parseStep(request)
		step.AfterJobs = true
		r.record(status, step)
	}
}

func (r *releaseRecorder) withDatabase(use func(*stores)) {
	s, err := r.stores.open(r.t.Context())
	require.NoError(r.t, err)
	use(s)
	require.NoError(r.t, s.close())
}

// seedTall gives a few hundred users the levels of counted ranges that millions
// have, by seeding them with narrow ranges. No flag sets that width.
func (r *releaseRecorder) seedTall(contestID string, users int) {
	r.withDatabase(func(s *stores) {
		s.DB.Shape = ranges.Shape{Entries: 4, Fanout: 4}
		svc := service.New(s.Config)
		defer svc.Close()
		require.NoError(r.t, svc.Seeder.Seed(r.t.Context(), contestID, users, func(int) {}))
	})
}

// heldJobs are the statements that would finish the jobs of some contests. A
// trigger refuses each, so a job stops before its last step, as after a crash.
// A series' progress has the word "through" while it has a backlog.
var heldJobs = map[string]string{
	"DELETE": "OLD.contest_id IN ('sweeping', 'pruning', 'purging')",
	"UPDATE": "NEW.contest_id = 'summing' AND NEW.progress NOT LIKE '%through%'",
}

func (r *releaseRecorder) holdJobs() {
	trigger := "CREATE TRIGGER hold_%[1]s BEFORE %[1]s ON jobs WHEN %[2]s BEGIN SELECT RAISE(ABORT, 'held'); END"
	if r.stores.MySQL != "" {
		trigger = "CREATE TRIGGER hold_%[1]s BEFORE %[1]s ON jobs FOR EACH ROW IF %[2]s THEN SIGNAL SQLSTATE '45000'; END IF"
	}
	for statement, condition := range heldJobs {
		r.exec(fmt.Sprintf(trigger, statement, condition))
	}
}

func (r *releaseRecorder) releaseJobs() {
	for statement := range heldJobs {
		r.exec("DROP TRIGGER hold_" + statement)
	}
	// A job is due from the time of recording, which the clock of a machine that
	// runs the test need not have reached.
	r.exec("UPDATE jobs SET due_at = 1 WHERE due_at > 1")
	r.withDatabase(func(s *stores) {
		var unfinished int
		require.NoError(r.t, s.DB.Pools().Reads.QueryRow(`SELECT COUNT(*) FROM jobs WHERE
			contest_id = 'sweeping' AND kind = 'sweep' AND progress <> '' OR contest_id = 'pruning' AND kind = 'prune' OR
			contest_id = 'purging' AND kind = 'purge' OR contest_id = 'summing' AND progress LIKE '%through%'`).Scan(&unfinished))
		require.Equal(r.t, 4, unfinished, "each kind of job must be left unfinished")
	})
}

func (r *releaseRecorder) exec(statement string) {
	r.withDatabase(func(s *stores) {
		_, err := s.DB.Pools().Writes.Exec(statement)
		require.NoError(r.t, err, statement)
	})
}

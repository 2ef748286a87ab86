package site

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// ReadKey may read private contests and live views, but not write.
const ReadKey = "test-read-key"

// The paths of the contest "c", which most tests use and the helpers assume.
const (
	Contest = "/contests/c"
	Board   = Contest + "/leaderboard"
	Scores  = Contest + "/scores"
)

// Create creates the contest with settings given as JSON.
func (s *Site) Create(settings string) {
	s.T.Helper()
	s.Put(Contest, settings).Expect(http.StatusCreated)
}

// CreateMany creates the contests prefix0, prefix1 and so on.
func (s *Site) CreateMany(prefix string, count int, settings string) {
	for i := range count {
		s.Put(fmt.Sprint("/contests/", prefix, i), settings).Expect(http.StatusCreated)
	}
}

// FreezeNow freezes the public view of the contest.
func (s *Site) FreezeNow() {
	s.Patch(Contest, fmt.Sprintf(`{"freeze_at":%q}`, s.Now().Format(time.RFC3339Nano))).Expect(http.StatusOK)
}

// ScoreJSON is the body of one score.
func ScoreJSON(user string, score int) string {
	return fmt.Sprintf(`{"user_id":%q,"score":%d}`, user, score)
}

// BatchJSON is the body of a batch of scores.
func BatchJSON(items []string) string { return `{"scores":[` + strings.Join(items, ",") + `]}` }

// Score posts one score.
func (s *Site) Score(user string, score int) testkit.Result {
	s.T.Helper()
	return s.Post(Scores, ScoreJSON(user, score)).Result()
}

// ScoreAt posts one score with a time in RFC 3339.
func (s *Site) ScoreAt(user string, score int, at string) {
	s.T.Helper()
	s.Post(Scores, fmt.Sprintf(`{"user_id":%q,"score":%d,"at":%q}`, user, score, at)).Result()
}

// ScoreOften gives a user a score of 1 so many times.
func (s *Site) ScoreOften(user string, times int) {
	for items := range slices.Chunk(slices.Repeat([]string{ScoreJSON(user, 1)}, times), 1000) {
		s.Post(Scores+"/batch", BatchJSON(items)).Expect(http.StatusOK)
	}
}

// Ladder gives u1 to uN the scores N down to 1.
func (s *Site) Ladder(n int) { s.Post(Scores+"/batch", ladder(n)).Expect(http.StatusOK) }

// LadderInOneLog is Ladder for the users that [Site.InOneLog] names.
func (s *Site) LadderInOneLog(n int) {
	s.Post(Scores+"/batch", s.InOneLog(ladder(n))).Expect(http.StatusOK)
}

func ladder(n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = ScoreJSON(fmt.Sprint("u", i+1), n-i)
	}
	return BatchJSON(items)
}

// Seed fills a contest as the seed command does.
func (s *Site) Seed(contestID string, users int) {
	s.T.Helper()
	require.NoError(s.T, s.Instance(0).Service.Seeder.Seed(s.T.Context(), contestID, users, func(int) {}))
}

// Read gets a board from every instance and every source, and checks that the
// replies are identical. The ordinary read comes first, because a forced miss
// would repair a wrong cache.
func (s *Site) Read(path string) testkit.Board {
	s.T.Helper()
	first := s.Public().Get(path)
	for _, in := range s.Instances {
		require.Equal(s.T, first.Body, in.Public().Get(path).Body, path)
	}
	sources := []string{"index", "scan"}
	if strings.Contains(path, "/leaderboard/") {
		sources = []string{"count", "ranges"}
	} else if s.Redis.URL != "" {
		sources = append(sources, "zset", "miss", "cache")
	}
	for _, source := range sources {
		require.Equal(s.T, first.Body, s.Public().Get(withParam(path, "source="+source)).Body, "%s from %s", path, source)
	}
	return first.Board()
}

// WholeBoard follows a page's cursors to the end.
func (s *Site) WholeBoard(path string) (all testkit.Entries) {
	for page := s.Get(path).Board(); ; page = s.Get(path + "&cursor=" + page.NextCursor).Board() {
		if all = append(all, page.Entries...); page.NextCursor == "" {
			return all
		}
	}
}

func withParam(path, param string) string {
	if strings.Contains(path, "?") {
		return path + "&" + param
	}
	return path + "?" + param
}

// ExpectBoard checks the first page, given as "1 mary 130, 2 bob 90".
func (s *Site) ExpectBoard(want string) {
	s.T.Helper()
	require.Equal(s.T, want, s.Read(Board).Entries.String())
}

// ExpectPeriod is ExpectBoard for one period's board.
func (s *Site) ExpectPeriod(period, want string) {
	s.T.Helper()
	require.Equal(s.T, want, s.Read(Board+"?period="+period).Entries.String(), period)
}

// A Feed is a page of the event feed.
type Feed struct {
	Events []struct {
		Seq  int
		Kind string
	}
}

// Feed reads the event feed, and returns it as "[{1 score} {2 void}]".
func (s *Site) Feed(query string) string {
	return fmt.Sprint(testkit.Decode[Feed](s.Get(Contest + "/events" + query).Expect(http.StatusOK)).Events)
}

// A Refusal is a request, the status that it must fail with, and a text that
// the error must mention. It is an alias so that vet lets tables omit the keys.
type Refusal = struct {
	Method, Path, Body string
	Status             int
	Mentions           string
}

// ExpectRefusals sends each request and checks its error.
func (s *Site) ExpectRefusals(refusals []Refusal) {
	s.T.Helper()
	for _, r := range refusals {
		problem := s.Do(r.Method, r.Path, r.Body).Problem(r.Status)
		assert.Contains(s.T, problem.Detail, r.Mentions, "%s %s %.100s", r.Method, r.Path, r.Body)
		assert.NotEmpty(s.T, problem.Code)
	}
}

// Patience bounds a wait for something that must come, and is no measure of
// speed. Poll is the pause between two looks.
const Patience, Poll = 30 * time.Second, 20 * time.Millisecond

// Await polls until a condition holds, and fails the test after Patience.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(Poll) {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
	}
}

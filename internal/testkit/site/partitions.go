package site

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// suitePartitions is set by `make test-matrix`, to run every test on contests with partitions.
var suitePartitions, _ = strconv.Atoi(os.Getenv("LEADERBOARD_TEST_PARTITIONS"))

// SkipWithPartitions leaves a test out of that run, for something that is documented to differ.
func SkipWithPartitions(t testing.TB, difference string) {
	if suitePartitions > 1 {
		t.Skip("with partitions, " + difference)
	}
}

// Unpartitioned exempts a site from that run, for a test that looks at the rows, keys or costs of a single log.
func (s *Site) Unpartitioned() *Site {
	s.Partitions = 1
	return s
}

var (
	contestPath = regexp.MustCompile(`^/contests/[^/]+$`)
	scoreItem   = regexp.MustCompile(`\{\s*"user_id"(?:[^{}]|\{[^{}]*\})*\}`)
)

// adaptToPartitions adds the setting to a new contest, and the event ids that a batch then needs.
func (s *Site) adaptToPartitions(method, path, body string) string {
	switch {
	case s.Partitions <= 1:
		return body
	case method == http.MethodPut && contestPath.MatchString(path):
		rest, isObject := strings.CutPrefix(body, "{")
		if !isObject || strings.Contains(body, `"partitions"`) || strings.Contains(body, `"contest_id"`) { // A series names contests.
			return body
		}
		return strings.Replace(fmt.Sprintf(`{"partitions":%d,%s`, s.Partitions, rest), ",}", "}", 1)
	case strings.Contains(path, "/scores/batch"):
		return scoreItem.ReplaceAllStringFunc(body, func(item string) string {
			if strings.Contains(item, `"event_id"`) {
				return item
			}
			return fmt.Sprintf(`{"event_id":"#%d",%s`, s.eventIDs.Add(1), item[1:])
		})
	}
	return body
}

type checker = func(*http.Request, string, client.Reply) error

// skippingWhatIsNotOffered ends a test of that run where the service says that it does not offer something.
func (s *Site) skippingWhatIsNotOffered(check checker) checker {
	return func(request *http.Request, body string, reply client.Reply) error {
		isAdapted := suitePartitions > 1 && s.Partitions == suitePartitions
		if isAdapted && reply.Status == http.StatusBadRequest && strings.Contains(reply.Body, "is not offered in a contest with partitions") {
			s.T.Skip(reply.Body)
		}
		return check(request, body, reply)
	}
}

// partitionIDs lists those of the contest "c".
func (s *Site) partitionIDs() []string {
	ids := []string{"c"}
	for p := 1; p < s.Partitions; p++ {
		ids = append(ids, fmt.Sprint("c/", p))
	}
	return ids
}

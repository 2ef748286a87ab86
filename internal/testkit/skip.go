package testkit

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const requiredVariable = "LEADERBOARD_TEST_SERVERS"

var skipped skipList

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// SkipIfShort skips a test that is too slow for `go test -short`, and says why.
func SkipIfShort(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("not run with -short: %s", reason)
	}
}

// Program ends the test unless a program is on PATH. With -short it always
// does, so that a short run is the same on every machine.
func Program(t testing.TB, program string) {
	t.Helper()
	SkipIfShort(t, "it needs "+program)
	if installed(program) {
		return
	}
	if os.Getenv(requiredVariable) == "required" {
		t.Fatalf("%s is not on PATH, and %s=required; `make test` installs it", program, requiredVariable)
	}
	skipped.add(t.Name(), program)
	t.Skipf("needs %s on PATH; `make test` installs it and runs this test", program)
}

// skipList collects the tests that were skipped for want of a server.
type skipList struct {
	mu       sync.Mutex
	tests    []string
	programs []string
}

func (l *skipList) add(test, program string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	topLevel, _, isSubtest := strings.Cut(test, "/")
	if isSubtest {
		topLevel += " (subtests)"
	}
	l.tests = append(l.tests, topLevel)
	l.programs = append(l.programs, program)
}

// announce lists the skipped tests where the user will see them.
func (l *skipList) announce() {
	if len(l.tests) == 0 {
		return
	}
	pkg, _, _ := strings.Cut(filepath.Base(os.Args[0]), ".test")
	notice := fmt.Sprintf("SKIP\t%s: for want of %s (`make test` installs the servers):\n\t%s\n",
		pkg, strings.Join(distinct(l.programs), " and "), strings.Join(distinct(l.tests), "\n\t"))

	// `go test ./...` discards all that a passing package prints, unless -v is
	// given, so the notice has to go around it.
	out := os.Stderr
	if !testing.Verbose() {
		if console, err := openConsole(); err == nil {
			defer console.Close()
			out = console
		}
	}
	fmt.Fprint(out, notice)
}

func distinct(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// disableResultCache keeps the go command from caching this run, which it does
// only when given a log of the run's inputs. A cached pass would hide the
// notice of skipped tests, and would outlive the installation of the servers.
func disableResultCache() {
	_ = flag.Set("test.testlogfile", "") // Without that flag there is no log either.
}

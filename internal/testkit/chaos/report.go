package chaos

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Summary counts what a run did, which shows whether it tested the cache and the retries at all.
func (h *History) Summary() string {
	lines := []string{fmt.Sprintf("seed %d, %d faults", h.Seed, len(h.Faults))}
	for _, c := range h.Contests {
		lines = append(lines, fmt.Sprintf(
			"contest %s: %d writes, %d of them answered as duplicates; %d reads: %d before any fault, %d fresh, %d from the cache (%d of them ranks)",
			c.ID, len(c.Writes), count(c.Writes, func(w Write) bool { return w.Duplicate }), len(c.Reads),
			count(c.Reads, func(r Read) bool { return r.Calm }),
			count(c.Reads, func(r Read) bool { return r.Fresh }),
			count(c.Reads, func(r Read) bool { return r.Hit }),
			count(c.Reads, func(r Read) bool { return r.Hit && r.User != "" })))
		if c.Seals > 0 {
			lines = append(lines, fmt.Sprintf("  and %d seals, with %d reads of a final board", c.Seals, count(c.Reads, func(r Read) bool { return r.Final })))
		}
	}
	if len(h.Series) > 0 {
		lines = append(lines, fmt.Sprintf("%d series were sealed under writes", len(h.Series)))
	}
	if h.Leagues != nil {
		lines = append(lines, fmt.Sprintf("%d players were seated, by %d answered scores", len(h.Leagues.Logged), len(h.Leagues.Told)))
	}
	if len(h.Trimmings) > 0 {
		lines = append(lines, fmt.Sprintf("%d of %d trimmings were killed midway", count(h.Trimmings, (*Trimming).wasKilledMidway), len(h.Trimmings)))
	}
	return strings.Join(lines, "\n")
}

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

const recheckCommand = "go test ./cmd/leaderboard -run TestThePromisesHoldUnderFaults -chaos.recheck"

// saveIfFailed keeps the history of a failed test, and says how to check it again.
func saveIfFailed(t testing.TB, h *History, dir string) {
	if !t.Failed() {
		return
	}
	path, err := h.save(dir)
	if err != nil {
		t.Errorf("save the history: %v", err)
		return
	}
	t.Logf("The history is saved. To check it again:\n%s %s", recheckCommand, path)
}

// save writes the history as JSON to a new file in dir, and returns its absolute path.
func (h *History) save(dir string) (path string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, fmt.Sprintf("seed-%d-*.json", h.Seed))
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(json.NewEncoder(file).Encode(h), file.Close())
}

// Recheck prints the summary of a saved history, and checks it as its run did.
func Recheck(out io.Writer, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var h History
	if err := json.Unmarshal(text, &h); err != nil {
		return fmt.Errorf("%s is not a saved history: %w", path, err)
	}
	fmt.Fprintln(out, h.Summary())
	return h.Check()
}

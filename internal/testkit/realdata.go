package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// RealData returns a sub-folder of LEADERBOARD_TEST_DATA, which holds published
// results that are not ours to ship. Without it the test is skipped.
func RealData(t testing.TB, name string) string {
	t.Helper()
	SkipIfShort(t, "it reads real results")
	const variable = "LEADERBOARD_TEST_DATA"
	root := os.Getenv(variable)
	if root == "" {
		skipped.add(t.Name(), variable)
		t.Skipf("needs real results: set %s to a folder that has %s/", variable, name)
	}
	return filepath.Join(root, name)
}

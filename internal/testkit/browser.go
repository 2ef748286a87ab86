package testkit

import (
	"os"
	"os/exec"
	"testing"
)

const browserVariable = "LEADERBOARD_TEST_BROWSER"

var browserPrograms = []string{
	"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Axe returns the script of axe-core, which checks a page's accessibility. `make test` fetches it.
func Axe(t testing.TB) string {
	t.Helper()
	script, err := os.ReadFile(os.Getenv("LEADERBOARD_TEST_AXE"))
	if err != nil && os.Getenv(browserVariable) == "required" {
		t.Fatalf("LEADERBOARD_TEST_AXE names no script, and %s=required: %v", browserVariable, err)
	} else if err != nil {
		skipped.add(t.Name(), "axe-core, which `make test` fetches with npm")
		t.Skip("needs axe-core")
	}
	return string(script)
}

// Browser returns the path of Chromium or Chrome. Without one the test is
// skipped, or fails when LEADERBOARD_TEST_BROWSER is "required", as it is in CI.
// Unlike the servers, a browser is too large for `make test` to install unasked.
func Browser(t testing.TB) string {
	t.Helper()
	SkipIfShort(t, "it needs a browser")
	for _, program := range browserPrograms {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	if os.Getenv(browserVariable) == "required" {
		t.Fatalf("chromium is not on PATH, and %s=required", browserVariable)
	}
	skipped.add(t.Name(), "chromium, which you must install yourself")
	t.Skip("needs chromium or google-chrome on PATH")
	return ""
}

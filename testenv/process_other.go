//go:build !linux

package testenv

import "os/exec"

// dieWithParent has no counterpart here: a test binary that is killed leaves
// its servers running.
func dieWithParent(*exec.Cmd) {}

// stopping cannot be observed here.
func stopping(int) bool { return false }

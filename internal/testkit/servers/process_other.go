//go:build !linux

package servers

import "os/exec"

// dieWithParent has no counterpart here: a program that is killed leaves
// its servers running.
func dieWithParent(*exec.Cmd) {}

// stopping cannot be observed here.
func stopping(int) bool { return false }

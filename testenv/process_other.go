//go:build !linux

package testenv

// stopping cannot be observed here.
func stopping(int) bool { return false }

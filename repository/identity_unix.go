//go:build unix

package repository

import (
	"fmt"
	"syscall"
)

// fileID names a file by its device and inode, which are the same under every link and mount.
func fileID(path string) (string, error) {
	var file syscall.Stat_t
	err := syscall.Stat(path, &file)
	return fmt.Sprint(file.Dev, file.Ino), err
}

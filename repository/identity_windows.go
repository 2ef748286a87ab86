package repository

import "path/filepath"

// fileID names a file by its whole path, in the file system's own spelling.
func fileID(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// storedKey returns the key in a file, which it creates the first time.
func storedKey(path string) (string, error) {
	// Linking a finished file is atomic, so servers that start together agree.
	draft := path + "." + rand.Text()
	if err := os.WriteFile(draft, []byte(rand.Text()+"\n"), 0o600); err != nil {
		return "", fmt.Errorf("keep an API key: %w", err)
	}
	defer os.Remove(draft)
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("keep an API key: %w", err)
	}
	text, err := os.ReadFile(path)
	key := strings.TrimSpace(string(text))
	if err == nil && key == "" {
		err = fmt.Errorf("%s is empty; delete it to have a new key made", path)
	}
	return key, err
}

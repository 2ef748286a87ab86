package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
)

// ensureAPIKey makes sure that there is an API key, and returns its file if it was not
// given. A server that other machines can reach may have scoped keys instead.
func (c *serveCommand) ensureAPIKey(addr *net.TCPAddr) (file string, err error) {
	if len(c.APIKey) > 0 || len(c.ScopedKey) > 0 && !addr.IP.IsLoopback() {
		return "", nil
	}
	if !addr.IP.IsLoopback() {
		return "", fmt.Errorf(
			"%s can be reached from other machines, so give a key with --api-key or LEADERBOARD_API_KEY", c.Addr)
	}
	if file, err = c.dataFile("api-key"); err != nil {
		return "", err
	}
	key, err := storedKey(file)
	c.APIKey = []string{key}
	return file, err
}

// ensureDemoReadKey gives a demo on loopback the read key that its ceremony needs, and returns
// its file. It does nothing if a read key was given.
func (c *serveCommand) ensureDemoReadKey(addr *net.TCPAddr) (file string, err error) {
	if !c.Demo || len(c.ReadKey) > 0 || !addr.IP.IsLoopback() {
		return "", nil
	}
	if file, err = c.dataFile("read-key"); err != nil {
		return "", err
	}
	key, err := storedKey(file)
	c.ReadKey = []string{key}
	return file, err
}

// storedKey returns the key in a file, which it creates the first time.
func storedKey(path string) (string, error) {
	// Linking a finished file is atomic, so servers that start together agree.
	draft := path + "." + rand.Text()
	if err := os.WriteFile(draft, []byte(rand.Text()+"\n"), 0o600); err != nil {
		return "", fmt.Errorf("keep a key: %w", err)
	}
	defer os.Remove(draft)
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("keep a key: %w", err)
	}
	text, err := os.ReadFile(path)
	key := strings.TrimSpace(string(text))
	if err == nil && key == "" {
		err = fmt.Errorf("%s is empty; delete it to have a new key made", path)
	}
	return key, err
}

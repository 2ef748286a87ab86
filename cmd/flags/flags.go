// Package flags has the flags that the program and the Lambda function have in common.
// Each is also an environment variable, whose name begins with LEADERBOARD_.
package flags

import (
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/leaderboard-dev/leaderboard/controller"
)

// Prefix begins the name of every variable.
const Prefix = "LEADERBOARD"

// Logging says what to log, and how.
type Logging struct {
	LogLevel  slog.Level `placeholder:"LEVEL" default:"info" help:"debug logs every request; info (default) those that fail; also warn and error."`
	LogFormat string     `enum:"text,json" default:"text" help:"text or json."`
}

// Logger writes to standard error.
func (l *Logging) Logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: l.LogLevel}
	if l.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// Keys are those that the API takes.
type Keys struct {
	APIKey    []string `name:"api-key" placeholder:"KEY" help:"Key for writing. Repeat it, or use commas, to rotate keys. On loopback one is generated if none is given."`
	ReadKey   []string `placeholder:"KEY" help:"Key for reading private contests, live boards and event feeds. Repeats like --api-key."`
	ScopedKey []string `placeholder:"ROLE:PATTERN:KEY" help:"Key with the role view, read, score or admin in the contests whose ids match, where * is any text. Repeats like --api-key."`
}

// Check refuses any malformed key, and returns the grants of the scoped ones.
func (k *Keys) Check() (scoped controller.Grants, err error) {
	for i, text := range k.ScopedKey {
		grant, err := controller.ParseScopedKey(text)
		if err != nil {
			return nil, fmt.Errorf("--scoped-key number %d: %w", i+1, err)
		}
		scoped = append(scoped, grant)
	}
	for _, key := range slices.Concat(k.APIKey, k.ReadKey) {
		if err := controller.CheckKey(key); err != nil {
			return nil, err
		}
	}
	return scoped, nil
}

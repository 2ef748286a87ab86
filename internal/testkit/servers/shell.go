package servers

import (
	"fmt"
	"net"
	"strings"
)

// A Shell is what a terminal must know in order to work with a running service
// and its stores. `make run` writes it to a file, for the README's commands.
type Shell struct {
	ProgramDir string // has the program leaderboard
	ToolsDir   string // has the clients that are not on PATH
	MySQLAddr  string
	Database   string
	RedisAddr  string
	URL        string // of the service
}

// Script returns the commands that set up bash or zsh.
func (s Shell) Script() string {
	mysqlHost, mysqlPort, _ := net.SplitHostPort(s.MySQLAddr)
	redisURL := "redis://" + s.RedisAddr
	return fmt.Sprintf(`# Source this file to reach the servers of "make run", which writes it at each start.
export PATH=%s:$PATH:%s
export LEADERBOARD_MYSQL=%s LEADERBOARD_REDIS=%s
export BASE_URL=%s K6_NO_USAGE_REPORT=true
mysql() { command mysql --no-defaults --host=%s --port=%s --user=root --database=%s "$@"; }
redis-cli() { command redis-cli -u %[4]s "$@"; }
# Without this, zsh would take the comments of pasted commands for arguments.
[ -z "${ZSH_VERSION-}" ] || setopt interactive_comments
`,
		quote(s.ProgramDir), quote(s.ToolsDir), quote(RootDSN(s.MySQLAddr, s.Database)), redisURL, quote(s.URL),
		mysqlHost, mysqlPort, s.Database)
}

// quote makes any text one word of a shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

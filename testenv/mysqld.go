package testenv

import "github.com/leaderboard-dev/leaderboard/internal/servers"

// mysqld is the installed server program, with the settings for tests.
type mysqld struct{ program servers.Mysqld }

func findMySQLD() (mysqld, error) {
	program, err := servers.FindMysqld()
	return mysqld{program}, err
}

func (d mysqld) isMariaDB() bool { return d.program.IsMariaDB() }

func (d mysqld) args(dataDir string) []string {
	return append(d.program.BaseArgs(dataDir), d.program.Fast()...)
}

func (d mysqld) createDataDir(dataDir string) error { return d.program.CreateDataDir(dataDir) }

package servers

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// MySQLProgram is the name that both MySQL and MariaDB have on PATH.
const MySQLProgram = "mysqld"

// Mysqld is the installed server program. It knows the options of its flavour,
// and how to make a data folder.
type Mysqld struct {
	Version string // the whole output of --version
	prefix  string // that it is installed under
}

// FindMysqld returns the server program that is on PATH.
var FindMysqld = sync.OnceValues(func() (Mysqld, error) {
	version, err := exec.Command(MySQLProgram, "--no-defaults", "--version").Output()
	if err != nil {
		return Mysqld{}, fmt.Errorf("%s --version: %w", MySQLProgram, err)
	}
	path, err := exec.LookPath(MySQLProgram)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	return Mysqld{Version: string(version), prefix: filepath.Dir(filepath.Dir(path))}, err
})

// IsMariaDB reports whether the program is MariaDB and not MySQL.
func (d Mysqld) IsMariaDB() bool { return strings.Contains(d.Version, "MariaDB") }

// BaseArgs returns the options that every run of the program starts with.
func (d Mysqld) BaseArgs(dataDir string) []string {
	args := []string{"--no-defaults", "--datadir=" + dataDir} // --no-defaults counts only in first place.
	if d.IsMariaDB() {
		args = append(args, "--basedir="+d.prefix)
	} else {
		args = append(args, "--loose-mysqlx=OFF")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return args
}

// CreateDataDir makes a new data folder. Initialising one takes many seconds,
// so it is done once for each version, and copied from then on.
func (d Mysqld) CreateDataDir(dataDir string) error {
	cache, err := os.UserCacheDir()
	if err == nil {
		cache = filepath.Join(cache, "leaderboard-testkit")
		err = os.MkdirAll(cache, 0o700)
	}
	if err != nil {
		return d.initialize(dataDir) // Slower, but a read-only home is no reason to fail.
	}

	key := sha256.Sum256([]byte(d.Version + strings.Join(d.initialArgs(""), " ")))
	template := filepath.Join(cache, fmt.Sprintf("mysqld-%x", key[:8]))
	if !exists(template) {
		if err := d.createTemplate(template); err != nil {
			return err
		}
	}
	if err := os.CopyFS(dataDir, os.DirFS(template)); err != nil {
		return err
	}
	// This file has the server's UUID, which a replica must not share with its source.
	return os.RemoveAll(filepath.Join(dataDir, "auto.cnf"))
}

// createTemplate publishes the folder with one rename, so that programs
// that race here see all of it or none. The losers use the winner's.
func (d Mysqld) createTemplate(template string) error {
	scratch, err := os.MkdirTemp(filepath.Dir(template), "scratch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	dataDir := filepath.Join(scratch, "data")
	if err := d.initialize(dataDir); err != nil {
		return err
	}
	if err := os.Rename(dataDir, template); err != nil && !exists(template) {
		return err
	}
	return nil
}

func (d Mysqld) initialArgs(dataDir string) []string {
	return append(d.BaseArgs(dataDir), d.Fast()...)
}

func (d Mysqld) initialize(dataDir string) error {
	// Servers that share a folder for temporary tables delete each other's.
	args := append(d.initialArgs(dataDir), "--tmpdir="+filepath.Dir(dataDir))
	cmd := exec.Command(MySQLProgram, append(args, "--initialize-insecure")...)
	if d.IsMariaDB() {
		cmd = exec.Command("mariadb-install-db", append(args, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	p, err := Spawn(cmd)
	if err == nil {
		err = p.Wait()
	}
	if err != nil {
		return fmt.Errorf("initialise a data folder with %s: %w\n%s", cmd.Path, err, &output)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

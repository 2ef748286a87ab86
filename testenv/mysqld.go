package testenv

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

// mysqld is the installed server program: it knows the options of its flavour
// and how to make a data folder.
type mysqld struct {
	version string // the whole output of --version
	prefix  string // that it is installed under
}

var findMySQLD = sync.OnceValues(func() (mysqld, error) {
	version, err := exec.Command(mysqlProgram, "--no-defaults", "--version").Output()
	if err != nil {
		return mysqld{}, fmt.Errorf("%s --version: %w", mysqlProgram, err)
	}
	path, err := exec.LookPath(mysqlProgram)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	return mysqld{version: string(version), prefix: filepath.Dir(filepath.Dir(path))}, err
})

func (d mysqld) isMariaDB() bool { return strings.Contains(d.version, "MariaDB") }

// args returns the options that both initialising and serving need.
func (d mysqld) args(dataDir string) []string {
	args := []string{
		"--no-defaults", // It counts only in first place.
		"--datadir=" + dataDir,
		// Commits reach the system but not the disk: enough to survive kill -9.
		"--innodb-flush-log-at-trx-commit=2",
		"--innodb-doublewrite=OFF",
		// The system has few slots for it, which a dozen servers use up.
		"--innodb-use-native-aio=OFF",
	}
	if d.isMariaDB() {
		args = append(args, "--innodb-log-file-size=32M", "--basedir="+d.prefix)
	} else {
		args = append(args, "--innodb-redo-log-capacity=32M", "--skip-log-bin", "--loose-mysqlx=OFF")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return args
}

// createDataDir makes a new data folder. Initialising one takes many seconds,
// so it is done once for each version, and copied from then on.
func (d mysqld) createDataDir(dataDir string) error {
	cache, err := os.UserCacheDir()
	if err == nil {
		cache = filepath.Join(cache, "leaderboard-testenv")
		err = os.MkdirAll(cache, 0o700)
	}
	if err != nil {
		return d.initialize(dataDir) // Slower, but a read-only home is no reason to fail.
	}

	key := sha256.Sum256([]byte(d.version + strings.Join(d.args(""), " ")))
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

// createTemplate publishes the folder with one rename, so that test binaries
// that race here see all of it or none. The losers use the winner's.
func (d mysqld) createTemplate(template string) error {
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

func (d mysqld) initialize(dataDir string) error {
	// Servers that share a folder for temporary tables delete each other's.
	args := append(d.args(dataDir), "--tmpdir="+filepath.Dir(dataDir))
	cmd := exec.Command(mysqlProgram, append(args, "--initialize-insecure")...)
	if d.isMariaDB() {
		cmd = exec.Command("mariadb-install-db", append(args, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	p, err := spawn(cmd)
	if err == nil {
		err = p.wait()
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

package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/cmd/flags"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service"
)

// sqliteFile is in the data folder.
const sqliteFile = "leaderboard.db"

// storeFlags are the flags of every command that touches data.
type storeFlags struct {
	MySQL   string `name:"mysql" placeholder:"DSN" help:"MySQL, as user:password@tcp(host:3306)/database. Without it the data is in a SQLite file in the data folder."`
	Redis   string `placeholder:"URL" help:"Redis, as redis://host:6379, redis+cluster://… or redis+sentinel://… Without it there is no cache."`
	DataDir string `placeholder:"DIR" default:"data" help:"Folder for the SQLite file and a generated key (default: ${default})."`
	flags.Logging
}

// stores are open and migrated.
type stores struct {
	service.Config
	migrations int // that opening applied
}

// open also makes sure that the database would take a server's writes, so that
// a fault in its setup fails the start and not the first request.
func (f *storeFlags) open(ctx context.Context) (*stores, error) {
	s, err := f.openUnchecked(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.DB.Check(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (f *storeFlags) openUnchecked(ctx context.Context) (*stores, error) {
	s := &stores{Config: service.Config{Log: f.Logger()}}
	var err error
	if s.DB, err = f.openDB(); err != nil {
		return nil, err
	}
	if f.Redis != "" {
		s.Cache, err = cache.Open(f.Redis, s.Log)
	}
	if err == nil {
		s.migrations, err = s.DB.Migrate(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	f.announce()
	return s, nil
}

// announce names the stores on standard error, because a command that lacks
// --mysql would otherwise work on a SQLite file unnoticed.
func (f *storeFlags) announce() {
	line := fmt.Sprintf("Using %s, and %s.", f.describeDatabase(), f.describeCache())
	if f.LogFormat == "json" {
		f.Logger().Info(line)
		return
	}
	fmt.Fprintln(os.Stderr, line)
}

// describeDatabase leaves out the account and the parameters, which may be secret.
func (f *storeFlags) describeDatabase() string {
	if f.MySQL == "" {
		return "the SQLite file " + filepath.Join(f.DataDir, sqliteFile)
	}
	config, err := mysql.ParseDSN(f.MySQL)
	if err != nil {
		return "MySQL"
	}
	return "MySQL at " + config.Addr + "/" + config.DBName
}

// describeCache leaves out the same.
func (f *storeFlags) describeCache() string {
	if f.Redis == "" {
		return "no cache"
	}
	address, err := url.Parse(f.Redis)
	// An @ in the path means that a slash in the password was taken for the end of the host.
	if err != nil || strings.Contains(address.Path, "@") {
		return "Redis"
	}
	return "Redis at " + address.Host + address.Path
}

func (s *stores) close() error {
	err := s.DB.Close()
	if s.Cache != nil {
		err = errors.Join(err, s.Cache.Close())
	}
	return err
}

// run calls fn with a service on the stores. A command may need few grants, as
// export does, and it ends at the first one that it lacks.
func (f *storeFlags) run(ctx context.Context, fn func(*service.Service) error) error {
	s, err := f.openUnchecked(ctx)
	if err != nil {
		return err
	}
	svc := service.New(s.Config)
	err = fn(svc)
	svc.Close()
	return errors.Join(err, s.close())
}

func (f *storeFlags) openDB() (*repository.DB, error) {
	if f.MySQL != "" {
		return repository.OpenMySQL(f.MySQL)
	}
	path, err := f.dataFile(sqliteFile)
	if err != nil {
		return nil, err
	}
	return repository.OpenSQLite(path)
}

// dataFile returns the path of a file in the data folder, which it creates.
func (f *storeFlags) dataFile(name string) (string, error) {
	if err := os.MkdirAll(f.DataDir, 0o700); err != nil {
		return "", fmt.Errorf("--data-dir: %w", err)
	}
	return filepath.Join(f.DataDir, name), nil
}

version: "2"

run:
  tests: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilnesserr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets:
      - std-error-handling # Close, Flush and printing

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point down: cmd, controller, service, repository and cache, ranking.
    # Tests are exempt, since they wire layers together and look behind them.
    depguard:
      rules:
        controller:
          files: ["${config-path}/controller/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/cmd, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/repository, desc: go through service }
            - { pkg: github.com/leaderboard-dev/leaderboard/cache, desc: go through service }
        service:
          files: ["${config-path}/service/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/cmd, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/controller, desc: imports point down }
        # The layers of service, as in docs/design.md. Each rule keeps one layer
        # out of all those below it. The compiler rules out cycles within a layer.
        service-layer-1:
          files: ["${config-path}/service/store/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/service/keys, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/profiles, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/partition, desc: imports point down }
        service-layer-2:
          files: ["${config-path}/service/{store,keys,profiles,partition}/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/service/read, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/write, desc: imports point down }
        service-layer-3:
          files: ["${config-path}/service/{store,keys,profiles,partition,read,write}/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/service/series, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/live, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/importer, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/export, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/audit, desc: imports point down }
        service-layer-4:
          files: ["${config-path}/service/{store,keys,profiles,partition,read,write,series,live,importer,export,audit}/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/service/jobs, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/erase, desc: imports point down }
        service-layer-5:
          files: ["${config-path}/service/{store,keys,profiles,partition,read,write,series,live,importer,export,audit,jobs,erase}/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/service/contests, desc: imports point down }
        service-layer-6:
          files: ["${config-path}/service/{store,keys,profiles,partition,read,write,series,live,importer,export,audit,jobs,erase,contests}/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/service/demo, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service/feeds, desc: imports point down }
        repository:
          files: ["${config-path}/repository/**", "${config-path}/migrations/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/cmd, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/controller, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/cache, desc: only service joins the database and the cache }
        cache:
          files: ["${config-path}/cache/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/cmd, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/controller, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/service, desc: imports point down }
            - { pkg: github.com/leaderboard-dev/leaderboard/repository, desc: only service joins the database and the cache }
        ranking:
          files: ["${config-path}/ranking/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/go-json-experiment/json
            - github.com/shopspring/decimal
            - golang.org/x/text
            - github.com/leaderboard-dev/leaderboard/ranking
          deny:
            - { pkg: database/sql, desc: ranking does no I/O }
            - { pkg: io/fs, desc: ranking does no I/O }
            - { pkg: io/ioutil, desc: ranking does no I/O }
            - { pkg: log$, desc: ranking does no I/O }
            - { pkg: log/slog, desc: ranking does no I/O }
            - { pkg: net$, desc: ranking does no I/O }
            - { pkg: net/http, desc: ranking does no I/O }
            - { pkg: os$, desc: ranking does no I/O }
            - { pkg: os/exec, desc: ranking does no I/O }
            - { pkg: syscall$, desc: ranking does no I/O }
        # Tests may read replies with encoding/json, as a client would.
        json:
          files: ["!${config-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: encoding/json, desc: "use github.com/go-json-experiment/json, or its v1 for lenient and stored JSON" }
        gin:
          files: ["!${config-path}/controller/**", "!${config-path}/scripts/measure/floor.go", "!${config-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/gin-gonic, desc: Gin stays in controller }
        gorm:
          files: ["!${config-path}/repository/**", "!$test"]
          deny:
            - { pkg: gorm.io, desc: GORM stays in repository }
        go-redis:
          files: ["!${config-path}/cache/**", "!${config-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/redis/go-redis, desc: go-redis stays in cache }
        franz-go:
          files: ["!${config-path}/service/feeds/kafka/**", "!${config-path}/cmd/leaderboard/consume_security.go", "!${config-path}/scripts/measure/**", "!${config-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/twmb/franz-go, desc: franz-go stays in service/feeds/kafka }
        testkit:
          files: ["!${config-path}/internal/testkit/**", "!${config-path}/scripts/**", "!$test"]
          deny:
            - { pkg: github.com/leaderboard-dev/leaderboard/internal/testkit, desc: testkit is for tests }

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

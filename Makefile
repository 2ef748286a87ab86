# Variables given to make reach the scripts through the environment.
# Each script names its own, and scripts/measure/README.md lists those for measuring.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.DEFAULT_GOAL := help
.PHONY: help build run test test-matrix chaos lint record-release dist figures compare bench scale partitions load upkeep trim scoreboard search consume lambda depth drills watchers

# Measurements must not share the machine, not even under make -j.
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# No flag changes what is compiled, so `go run`, `go install` and scripts/measure.sh share each compiled package.
build: ## Build bin/leaderboard
	@echo '==> Building bin/leaderboard. The first build downloads and compiles every dependency, which can take minutes' >&2
	@go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/leaderboard

run: build ## Serve on a private MySQL and Redis (ARGS="--demo --compare")
	@scripts/measure.sh $@

test: ## Run every test, installing MySQL and Redis if they are missing
	@scripts/test.sh

test-matrix: ## Run the API suite on MariaDB, Redis Cluster, Sentinel, Vitess and partitions (ENGINES)
	@scripts/matrix.sh

chaos: ## Check the promises under faults, and that planted bugs are caught (SEED, FAULTS, WRITES, PARTS)
	@scripts/chaos.sh

lint: ## Run golangci-lint
	@scripts/lint.sh

record-release: ## Record a release's data and replies, for later commits to keep (RELEASE)
	@scripts/record-release.sh

dist: ## Build archives for Linux, macOS, Windows and Lambda in dist/ (VERSION, TARGETS)
	@VERSION='$(VERSION)' scripts/dist.sh

figures: build ## Measure the tables of docs/benchmarks.md, and redraw its chart (SIZES, DURATION, RUNS)
	@scripts/measure.sh $@

compare: build ## Show with k6 what the index, the cache and counted ranges each buy (USERS, DURATION, RUNS, OPS)
	@scripts/measure.sh $@

bench: build ## Measure throughput with wrk, beside a bare Gin handler or another build (USERS, DURATION, RUNS, OPS, BASE)
	@scripts/measure.sh $@

scale: build ## Measure ranks and deep pages on boards of several sizes (SIZES, DURATION, RUNS)
	@scripts/measure.sh $@

partitions: build ## Measure one board in several counts of partitions (USERS, PARTITIONS, DURATION, RUNS)
	@scripts/measure.sh $@

load: build ## Hold a steady mix of reads and writes (WRITE_RATE, READ_RATE, RANK_RATE, DURATION, DRIVER)
	@scripts/measure.sh $@

upkeep: build ## Measure how long writes wait while boards are built (USERS)
	@scripts/measure.sh $@

trim: build ## Measure trimming beside the batch route, and the database under steady writes (USERS)
	@scripts/measure.sh $@

scoreboard: build ## Measure values that decay, the past and a judge's feed (USERS, FEED)
	@scripts/measure.sh $@

search: build ## Measure a search by name beside a rank (USERS)
	@scripts/measure.sh $@

consume: build ## Measure the Kafka consumer beside the batch route, and its memory (USERS, RECORDS, RUNS)
	@scripts/measure.sh $@

lambda: build ## Measure the Lambda function's cold start, under AWS's emulator
	@scripts/measure.sh $@

depth: build ## Cache a whole board, and watch Redis while it fills, expires and is dropped (USERS)
	@scripts/measure.sh $@

drills: build ## Alter, restore, hang, overload and soak, and measure how the service holds up (USERS, OPS)
	@scripts/measure.sh $@

watchers: build ## Measure how fast a change reaches many open streams, and what they cost (WATCHERS, DURATION, WRITE_RATE)
	@scripts/measure.sh $@

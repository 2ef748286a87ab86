#!/usr/bin/env bash
# Runs every test, those that need MySQL and Redis included.
#
#   ARGS  flags and packages for `go test` (./...)
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

need mysqld mysql mysqldump redis-server redis-cli k6 curl
[[ $(uname) != Linux ]] || need aws-lambda-rie

race=$race_flags
if [[ $(go env CGO_ENABLED) != 1 ]] || ! go build -race runtime/race 2>/dev/null; then
	say "Testing without the race detector, which needs cgo and a C compiler"
	race=-race=false
fi

# A program under the race detector would sleep for a second as it exits.
export GORACE=${GORACE:-atexit_sleep_ms=0}
# The compiler, the linker and the tests spend much of their time collecting garbage.
export GOGC=${GOGC:-400}

# A package's tests mostly take turns with their servers or wait for a timeout,
# so one package for each core would leave the cores idle.
packages_at_once=$((2 * $(getconf _NPROCESSORS_ONLN)))
# Each package starts a MySQL, so memory limits their number.
packages_at_once=$((packages_at_once < 8 ? packages_at_once : 8))

# The go command cannot see a change of server, so a cached pass proves nothing.
# Vetting is left to `make lint`.
# shellcheck disable=SC2086 # These are lists of words.
LEADERBOARD_TEST_SERVERS=required exec go test $race -p $packages_at_once -vet=off -count=1 -timeout 30m ${ARGS:-./...}

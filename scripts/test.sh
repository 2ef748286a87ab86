#!/usr/bin/env bash
# Runs every test, those that need MySQL and Redis included.
#
#   ARGS  flags and packages for `go test`, which then runs once, with the race detector.
#         ARGS=./... tests every package in that way.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

need mysqld mysql mysqldump redis-server redis-cli k6 curl
[[ $(uname) != Linux ]] || need aws-lambda-rie
want_axe

race=$race_flags
if [[ $(go env CGO_ENABLED) != 1 ]] || ! go build -race runtime/race 2>/dev/null; then
	say "Testing without the race detector, which needs cgo and a C compiler"
	race=-race=false
fi

# A program under the race detector would sleep for a second as it exits.
export GORACE=${GORACE:-atexit_sleep_ms=0}
# The compiler, the linker and the tests spend much of their time collecting garbage.
export GOGC=${GOGC:-400}

export LEADERBOARD_TEST_SERVERS=required LEADERBOARD_TEST_EFFORT=${LEADERBOARD_TEST_EFFORT:-third}

# Each package starts a MySQL, so memory limits how many run at once.
cores=$(getconf _NPROCESSORS_ONLN)
packages_at_once=$((cores < 4 ? cores : 4))

# The go command cannot see a change of server, so a cached pass proves nothing.
# Vetting is left to `make lint`.
run() { go test -p "$packages_at_once" -vet=off -count=1 -timeout 30m "$@"; }

if [[ -n ${ARGS:-} ]]; then
	# shellcheck disable=SC2086 # These are lists of words.
	run $race $ARGS
	exit
fi

# The race detector makes a test much slower, so it is kept for the packages whose
# goroutines share memory. The fault run in cmd/leaderboard puts all the others under it too.
shares_memory='/(cmd/leaderboard|cache|repository|internal/limit|service/(store|write|read|live|jobs|feeds/kafka))$'
packages=$(go list ./...)

# The two halves run side by side, since tests often wait for a server and would leave a core idle.
# shellcheck disable=SC2046,SC2086
run $race $(grep -E "$shares_memory" <<<"$packages") &
with_race=$!
status=0
# shellcheck disable=SC2046
run $(grep -Ev "$shares_memory" <<<"$packages") || status=$?
wait "$with_race" || status=$?
exit "$status"

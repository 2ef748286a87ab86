#!/usr/bin/env bash
# Serves on a private MySQL and Redis until Ctrl-C. The data is kept.
#
#   ARGS        flags for `leaderboard serve` (--demo)
#   DATA        where MySQL keeps its data (.local/run)
#   MYSQL_PORT  (13306)
#   REDIS_PORT  (16379)
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh

: "${ARGS=--demo}" "${DATA:=.local/run}" "${MYSQL_PORT:=13306}" "${REDIS_PORT:=16379}"

need mysqld redis-server
mkdir -p "$DATA"
dir=$(cd "$DATA" && pwd)
start_mysql "$dir" "$MYSQL_PORT"
start_redis "$dir" "$REDIS_PORT"

say "Other commands reach these servers with:"
echo "    export LEADERBOARD_MYSQL='$LEADERBOARD_MYSQL' LEADERBOARD_REDIS=$LEADERBOARD_REDIS" >&2

# In the background, because bash holds signals back until a foreground command ends.
# shellcheck disable=SC2086 # ARGS is a list of words.
bin/leaderboard serve $ARGS &
adopt $!
wait "$started"

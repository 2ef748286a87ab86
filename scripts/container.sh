#!/bin/sh
# The `leaderboard` command of the container image. It runs the program with
# secrets from the files that these variables name, unless they are set directly.
#
#   LEADERBOARD_MYSQL_FILE    holds LEADERBOARD_MYSQL
#   LEADERBOARD_API_KEY_FILE  holds LEADERBOARD_API_KEY
#
# An entrypoint could not do this, because `docker exec` does not run it.
set -eu

if [ -z "${LEADERBOARD_MYSQL:-}" ] && [ -n "${LEADERBOARD_MYSQL_FILE:-}" ]; then
	LEADERBOARD_MYSQL=$(cat "$LEADERBOARD_MYSQL_FILE")
	export LEADERBOARD_MYSQL
fi
if [ -z "${LEADERBOARD_API_KEY:-}" ] && [ -n "${LEADERBOARD_API_KEY_FILE:-}" ]; then
	LEADERBOARD_API_KEY=$(cat "$LEADERBOARD_API_KEY_FILE")
	export LEADERBOARD_API_KEY
fi
exec "${0%/*}/../bin/leaderboard" "$@"

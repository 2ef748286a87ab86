#!/usr/bin/env bash
# Runs the API suite on the other engines that the service supports, and on
# contests with partitions.
#
#   ENGINES  any of mariadb, cluster, sentinel, vitess, shards and partitions (all six)
#   ARGS     more flags for `go test`
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/engines.sh

: "${ENGINES:=mariadb,cluster,sentinel,vitess,shards,partitions}"
export LEADERBOARD_TEST_SERVERS=required

# shellcheck disable=SC2086 # ARGS is a list of words.
suite() { go test -vet=off -count=1 -timeout 1h -parallel 2 -skip /sqlite "$@" ./controller ./cache ./service/... ${ARGS:-}; }

need mysqld redis-server
for engine in ${ENGINES//,/ }; do
	say "The suite on $engine"
	case $engine in
	mariadb) (use_debian_servers && suite ./repository) ;;
	cluster | sentinel) LEADERBOARD_TEST_REDIS=$engine suite ;;
	vitess) with_vitess suite -p 1 ;; # Every test binary takes the same keyspaces.
	shards) with_vitess_programs go test -vet=off -count=1 -v -run TestAPartitionedContestOnTwoShards ./service ;;
	partitions) for count in 3 16; do
		# shellcheck disable=SC2086 # ARGS is a list of words.
		LEADERBOARD_TEST_PARTITIONS=$count go test -vet=off -count=1 -timeout 1h ./controller ./service/... ${ARGS:-}
	done ;;
	*) die "ENGINES has '$engine', but the choices are: mariadb cluster sentinel vitess shards partitions" ;;
	esac
done
say "The suite passed on: $ENGINES"

#!/usr/bin/env bash
# Measures how long writes wait while a large contest is given a period.
# docs/benchmarks.md has the method.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh
source scripts/lib/writer.sh

# Its own contest, which it changes for good.
contest=$USERS-upkeep

add_period() {
	local deadline=$((SECONDS + 3600))
	[[ $(fetch "$url") == *'"periods":[]'* ]] || die "contest $contest has periods from an earlier run; use another DATA folder"
	call PATCH '' '{"periods":["monthly"]}' >/dev/null
	until curl --silent --fail --noproxy '*' --output /dev/null "$url/leaderboard?period=2026-01"; do
		((SECONDS < deadline)) || die "the board was not built within an hour"
		sleep 1
	done
	[[ $(fetch "$url/leaderboard?period=2026-01&limit=1") == *"\"total\":$USERS,"* ]] || die "the month of the seeded scores lacks users"
}

prepare upkeep
seed "$contest" "$USERS"
start_service service
url=$base_url/contests/$contest

{
	printf '# Writes during the upkeep of %d users\n\n' "$USERS"
	writes_table
	under_writes "None" sleep 5
	under_writes "Adding a period" add_period
	describe_setting
} >"$out/report.md"
cat "$out/report.md"

#!/usr/bin/env bash
# Measures how long writes wait while a large contest is given a period.
# docs/benchmarks.md has the method.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh

# Its own contest, which it changes for good.
contest=$USERS-upkeep

call() { fetch "$url$2" --request "$1" --header "Authorization: Bearer $API_KEY" --data "$3"; }

# keep_writing posts one score at a time, and prints each status and its seconds.
keep_writing() {
	while true; do
		curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code} %{time_total}\n' "$url/scores" \
			--header "Authorization: Bearer $API_KEY" --data "{\"user_id\":\"u$((RANDOM % USERS + 1))\",\"score\":1}" || true
		sleep 0.1
	done
}

# under_writes NAME COMMAND... adds a row to the report, and fails if a write did.
under_writes() {
	local name=$1 log=$out/writes.log began=$SECONDS writer
	shift
	say "$name"
	start "$log" keep_writing
	writer=$started
	"$@"
	stop "$writer"
	! grep -v '^200 ' "$log" >&2 || die "the writes above failed"
	sort -n -k 2 "$log" | awk -v name="$name" -v took=$((SECONDS - began)) '{ ms[NR] = $2 * 1000 }
		END { printf "| %s | %d | %d | %.0f | %.0f |\n", name, took, NR, ms[int((NR + 1) / 2)], ms[NR] }' >>"$out/report.md"
}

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

cat >"$out/report.md" <<END
# Writes during the upkeep of $USERS users

| Work | Seconds | Writes | Median (ms) | Longest (ms) |
|---|--:|--:|--:|--:|
END
under_writes "None" sleep 5
under_writes "Adding a period" add_period
describe_setting >>"$out/report.md"
cat "$out/report.md"

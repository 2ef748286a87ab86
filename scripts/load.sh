#!/usr/bin/env bash
# Holds a steady mix of writes and reads, with k6 or with wrk, and checks that
# the totals add up. docs/benchmarks.md has the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh
source scripts/lib/wrk.sh

: "${DRIVER:=k6}" "${DURATION:=30s}" "${WRITE_RATE:=500}" "${READ_RATE:=50}" "${RANK_RATE:=200}" "${P99_MS:=500}"
export USERS DURATION WRITE_RATE READ_RATE RANK_RATE P99_MS

# How long wrk waits for replies after its schedule ends.
grace_seconds=5

failed=

run_k6() { k6 run --quiet --address '' "k6/$1.js" -e BASE_URL="$base_url" -e CONTEST="$contest"; }

report() { tee -a "$out/summary.txt"; }

load_with_k6() {
	local TIMEFORMAT='k6 used %1U s of user and %1S s of system CPU in %1R s, two sums of the board included.'
	{ time run_k6 load; } 2>&1 | report || failed=" k6"
	TIMEFORMAT='One sum alone takes it %1U s of user and %1S s of system CPU in %1R s.'
	{ time run_k6 sum >/dev/null; } 2>&1 | report
}

load_with_wrk() {
	local url=$base_url/contests/$contest before after sent=0 names=() pids=() i
	before=$(run_k6 sum)
	pace write "$WRITE_RATE" "$url/scores"
	pace top "$READ_RATE" "$url/leaderboard"
	pace rank "$RANK_RATE" "$url/leaderboard/u{1..$USERS}"
	for i in "${!pids[@]}"; do
		wait "${pids[i]}" || failed="$failed ${names[i]}"
		stop "${pids[i]}"
		grep "^${names[i]} " "$out/wrk-${names[i]}.log" | report || die "wrk did not finish; see $out/wrk-${names[i]}.log"
	done

	settle
	after=$(run_k6 sum)
	((WRITE_RATE == 0)) || sent=$(sed -n 's/^points //p' "$out/wrk-write.log")
	echo "The board gained $((after - before)) points, and $sent were sent." | report
	((after - before == sent)) || failed="$failed totals"
}

# pace OPERATION RATE URL starts one wrk, and adds it to the caller's names and pids.
pace() {
	(($2 > 0)) || return 0
	# Enough for P99_MS a request, or slow replies would slow the schedule; but no more
	# than a second's worth, since the service closes a new connection that stays silent.
	local connections=$((($2 * P99_MS + 999) / 1000))
	((connections >= 10)) || connections=10
	((connections <= $2)) || connections=$2
	start "$out/wrk-$1.log" env OPERATION="$1" RATE="$2" RUN_SECONDS="$run_seconds" RUN_ID="$(date +%s)-$RANDOM" \
		wrk --threads 1 --connections "${VUS:-$connections}" --duration $((run_seconds + grace_seconds)) \
		--timeout 60s --script scripts/wrk/paced.lua "$3"
	names+=("$1") pids+=("$started")
}

[[ $DRIVER == k6 || $DRIVER == wrk ]] || die "DRIVER must be k6 or wrk, not '$DRIVER'"
for name in WRITE_RATE READ_RATE RANK_RATE P99_MS; do
	[[ ${!name} =~ ^(0|[1-9][0-9]*)$ ]] || die "$name must be a whole number, not '${!name}'"
done
[[ $DURATION =~ ^([1-9][0-9]*)([sm]?)$ ]] || die "DURATION must be a duration such as 30s or 2m, not '$DURATION'"
run_seconds=${BASH_REMATCH[1]}
[[ $DURATION != *m ]] || run_seconds=$((run_seconds * 60))

need k6 "$DRIVER"
prepare load
seed "$contest" "$USERS"
start_service service

"load_with_$DRIVER"
describe_setting | report
[[ -z $failed ]] || die "these missed their limits, as shown above:$failed"

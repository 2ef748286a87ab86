#!/usr/bin/env bash
# Measures ranks and deep pages on boards of several sizes, and what each size
# takes up. docs/benchmarks.md has the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh
source scripts/lib/wrk.sh
source scripts/lib/ranks.sh

: "${SIZES:=100000,1000000}" "${DURATION:=10s}" "${WARM_UP:=$DURATION}" "${RUNS:=3}" "${MIN_REQUESTS:=9}"

sizes=$(tr , '\n' <<<"$SIZES" | sort -nu)
urls=() pids=() # of each size's instance, by size

# use_size SIZE points the shared functions at that size's contest and instance.
use_size() { USERS=$1 contest=$1 base_url=${urls[$1]}; }

take_turn() {
	local operation
	say "  warming up"
	DURATION=$WARM_UP samples=/dev/null read_anywhere rank
	time_rank ranges
	for operation in rank around page; do read_anywhere "$operation"; done
	time_rank count # Last, because it drags the index through the buffer pool.
}

time_rank() {
	say "  $1"
	bin/latency -board "$base_url/contests/$contest/leaderboard" -users "$USERS" -source "$1" \
		-duration "$DURATION" -requests "$MIN_REQUESTS" >>"$out/samples.jsonl"
}

redis_bytes() {
	local keys key bytes=0
	fetch "$base_url/contests/$contest/leaderboard" >/dev/null
	keys=$(redis-cli -u "$LEADERBOARD_REDIS" --scan --pattern "leaderboard:{$contest}:*")
	[[ -n $keys ]] || die "Redis holds nothing of contest $contest after a read of its top 50"
	for key in $keys; do
		bytes=$((bytes + $(redis-cli -u "$LEADERBOARD_REDIS" memory usage "$key" samples 0)))
	done
	echo "$bytes"
}

describe_footprint() {
	local size bytes
	printf '\n## Memory and disk\n\n'
	echo '| Users | Peak RSS of the service (MB) | Redis (bytes) |'
	echo '|--:|--:|--:|'
	for size in $sizes; do
		use_size "$size"
		bytes=$(redis_bytes)
		echo "| $size | $(peak_rss "${pids[size]}") | $bytes |"
	done
	echo
	bin/disk -mysql "$LEADERBOARD_MYSQL" -dir "$dir/mysql/leaderboard"
}

need wrk redis-server redis-cli
prepare scale
for size in $sizes; do seed "$size" "$size"; done
ticks_before=$(cpu_ticks) # Seeding can take far longer than measuring.

# An instance for each size, because a process has only one peak of memory.
for size in $sizes; do
	start_service "service-$size"
	urls[size]=$base_url pids[size]=$started
done

for ((run = 1; run <= RUNS; run++)); do
	for size in $sizes; do
		say "Run $run of $RUNS: $size users"
		use_size "$size"
		take_turn
	done
done

{
	bin/report -by-size -title "Ranks as the board grows" -chart "$out/chart.svg" <"$out/samples.jsonl"
	describe_footprint
	describe_setting
	echo "- wrk with $THREADS thread(s), $DURATION a run, after $WARM_UP of warm-up in each turn"
} >"$out/report.md"
cat "$out/report.md"
say "The report is $out/report.md"

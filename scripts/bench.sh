#!/usr/bin/env bash
# Measures throughput with wrk, beside the floor: a bare Gin handler that
# returns the same bytes. docs/benchmarks.md has the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh
source scripts/lib/wrk.sh
source scripts/lib/ranks.sh
source scripts/lib/writer.sh

: "${DURATION:=10s}" "${RUNS:=3}" "${WRITE_CONNECTIONS:=64}" "${WRITE_RATE:=1000}"

# write-periods runs only when named, because it doubles the seeding.
: "${OPS:=scan,index,miss,zset,cache,rank-count,rank,around,page,rank-all,around-all,cache-busy,write-unbatched,write,seed,write-512}"

periods_contest=$contest-periods
top_path=/contests/$contest/leaderboard
scores_path=/contests/$contest/scores

# measure OPERATION runs one operation once. A new one needs a line here and a
# place in the call of select_operations.
measure() {
	if [[ $1 == *-all ]]; then use_cache_size '"all"'; else use_cache_size 50; fi
	case $1 in
	scan | index | miss | zset | cache) read_top "$1" "$service_url$top_path?source=$1" ;;
	rank | rank-count | around | page | rank-all | around-all) read_anywhere "$1" ;;
	cache-busy) read_top_under_writes ;;
	write) drive "$1" write "$WRITE_CONNECTIONS" "$service_url$scores_path" ;;
	write-512) drive "$1" write 512 "$service_url$scores_path" ;;
	write-periods) drive "$1" write "$WRITE_CONNECTIONS" "$service_url/contests/$periods_contest/scores" ;;
	write-unbatched) drive "$1" write "$WRITE_CONNECTIONS" "$unbatched_url$scores_path" ;;
	seed) time_seed ;;
	esac
}

# measure_floor serves the top 50 as it stands, since the last run's writes may
# have changed it.
measure_floor() {
	local addr
	addr=127.0.0.1:$(bin/freeport)
	fetch "$service_url$top_path" >"$out/top.json"
	start "$out/floor.log" bin/floor -addr "$addr" -body "$out/top.json"
	await "$out/floor.log" grep -q listening "$out/floor.log"
	read_top floor "http://$addr$top_path"
	stop "$started"
}

# read_top OPERATION URL checks the reply first, as wrk does not look at bodies.
read_top() {
	fetch "$2" | cmp -s - "$out/top.json" || die "$1 does not return the same bytes as the floor"
	drive "$1" read "$READ_CONNECTIONS" "$2"
}

# read_top_under_writes notes the rate that the writes reached, which on a small
# machine may be less than was asked.
read_top_under_writes() {
	local seconds=$((${DURATION%s} + 2)) writer
	start "$out/busy.log" env OPERATION=write RATE="$WRITE_RATE" RUN_SECONDS=$seconds RUN_ID="$(date +%s)-$RANDOM" USERS="$USERS" P99_MS=0 \
		wrk --threads 1 --connections $((WRITE_RATE / 2 + 1)) --duration $((seconds + 2)) --timeout 60s \
		--script scripts/wrk/paced.lua "$service_url$scores_path"
	writer=$started
	sleep 1
	drive cache-busy read "$READ_CONNECTIONS" "$service_url$top_path"
	wait "$writer" || true
	stop "$writer"
	sed -n 's/^write /- Writes beside `cache-busy`: /p' "$out/busy.log" | tr -s ' ' >>"$out/notes.md"
}

# time_seed notes the rate of a new contest's seed, and of the round's write.
time_seed() {
	local users=100000 began took
	say "  seed"
	began=$(now_ms)
	bin/leaderboard seed --contest "seed-$began" --users $users >>"$out/seed.log" 2>&1 || die "seed failed; see $out/seed.log"
	took=$(($(now_ms) - began))
	awk -F '[:,]' -v rate=$((users * 1000 / took)) '$2 == "\"write\"" { writes = $8 / $10 }
		END { printf "- `seed`: %d users/s%s\n", rate, writes ? sprintf(", %.1f × the rate of `write`", rate / writes) : "" }' \
		"$out/samples.jsonl" >>"$out/notes.md"
	settle
}

# seed_periods sets the periods first, so that the seed fills their boards too.
seed_periods() {
	fetch "$service_url/contests/$periods_contest" --request PUT --header "Authorization: Bearer $API_KEY" \
		--header 'Content-Type: application/json' --data '{"periods":["weekly","monthly"]}' >/dev/null
	seed "$periods_contest" "$USERS"
}

[[ $DURATION =~ ^[0-9]+s?$ ]] || die "DURATION must be in seconds, such as 10s"
# Writes come last, so that all the reads of one run see the same board.
select_operations floor scan index miss zset cache rank-count rank around page rank-all around-all cache-busy write-unbatched write seed write-512 write-periods
need wrk
prepare bench
seed "$contest" "$USERS"
if selected write-unbatched; then
	start_service unbatched --write-batch 1
	unbatched_url=$base_url
fi
start_service service
service_url=$base_url url=$base_url/contests/$contest
users=$(board_size)
if selected write-periods; then seed_periods; fi

for ((run = 1; run <= RUNS; run++)); do
	say "Run $run of $RUNS"
	measure_floor # Selected or not: every share needs it.
	for operation in $operations; do measure "$operation"; done
done
use_cache_size 50

{
	bin/report -title "Throughput at $users users, with wrk" -chart "$out/chart.svg" \
		-ratios index/scan,zset/index,cache/index,cache-busy/cache,rank/rank-count,write/write-unbatched,write-periods/write \
		<"$out/samples.jsonl"
	describe_setting
	echo "- wrk with $THREADS thread(s), $DURATION a run"
	[[ ! -e $out/notes.md ]] || sort -s -k 2,2 "$out/notes.md"
} >"$out/report.md"
cat "$out/report.md"
say "The report is $out/report.md"

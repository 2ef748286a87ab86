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

: "${DURATION:=10s}" "${RUNS:=3}" "${WRITE_CONNECTIONS:=64}"

# write-periods runs only when named, because it doubles the seeding.
: "${OPS:=scan,index,miss,zset,cache,rank-count,rank,around,page,write-unbatched,write,write-512}"

periods_contest=$contest-periods
top_path=/contests/$contest/leaderboard
scores_path=/contests/$contest/scores

# measure OPERATION runs one operation once. A new one needs a line here and a
# place in the call of select_operations.
measure() {
	case $1 in
	scan | index | miss | zset | cache) read_top "$1" "$service_url$top_path?source=$1" ;;
	rank | rank-count | around | page) read_anywhere "$1" ;;
	write) drive "$1" write "$WRITE_CONNECTIONS" "$service_url$scores_path" ;;
	write-512) drive "$1" write 512 "$service_url$scores_path" ;;
	write-periods) drive "$1" write "$WRITE_CONNECTIONS" "$service_url/contests/$periods_contest/scores" ;;
	write-unbatched) drive "$1" write "$WRITE_CONNECTIONS" "$unbatched_url$scores_path" ;;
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

# seed_periods sets the periods first, so that the seed fills their boards too.
seed_periods() {
	fetch "$service_url/contests/$periods_contest" --request PUT --header "Authorization: Bearer $API_KEY" \
		--header 'Content-Type: application/json' --data '{"periods":["weekly","monthly"]}' >/dev/null
	seed "$periods_contest" "$USERS"
}

# Writes come last, so that all the reads of one run see the same board.
select_operations floor scan index miss zset cache rank-count rank around page write-unbatched write write-512 write-periods
need wrk
prepare bench
seed "$contest" "$USERS"
if selected write-unbatched; then
	start_service unbatched --write-batch 1
	unbatched_url=$base_url
fi
start_service service
service_url=$base_url
users=$(board_size)
if selected write-periods; then seed_periods; fi

for ((run = 1; run <= RUNS; run++)); do
	say "Run $run of $RUNS"
	measure_floor # Selected or not: every share needs it.
	for operation in $operations; do measure "$operation"; done
done

{
	bin/report -title "Throughput at $users users, with wrk" -chart "$out/chart.svg" \
		-ratios index/scan,zset/index,cache/index,rank/rank-count,write/write-unbatched,write-periods/write \
		<"$out/samples.jsonl"
	describe_setting
	echo "- wrk with $THREADS thread(s), $DURATION a run"
} >"$out/report.md"
cat "$out/report.md"
say "The report is $out/report.md"

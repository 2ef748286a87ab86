#!/usr/bin/env bash
# Reads the top 50, and ranks, from each source with k6, and reports tables,
# charts and query plans. docs/benchmarks.md has the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh

: "${DURATION:=10s}" "${RUNS:=3}" "${VUS:=32}"

# measure SCRIPT SOURCE SAMPLES runs one k6 process for one source, so that its
# slow requests have all ended before the next source begins.
measure() {
	k6 run --quiet --address '' "k6/$1.js" \
		-e BASE_URL="$base_url" -e CONTEST="$contest" -e USERS="$USERS" -e SOURCES="$2" \
		-e DURATION="$DURATION" -e VUS="$VUS" -e SAMPLES="$scratch_dir/sample" ||
		failed="${failed:-} $2"
	cat "$scratch_dir/sample" >>"$3"
	rm "$scratch_dir/sample"
	settle
}

select_operations scan index miss zset cache count ranges
need k6
prepare compare
seed "$contest" "$USERS"
start_service service
users=$(board_size)

for ((run = 1; run <= RUNS; run++)); do
	for source in $operations; do
		say "Run $run of $RUNS: $source"
		case $source in
		count | ranges) measure compare-ranks "$source" "$out/rank-samples.jsonl" ;;
		*) measure compare "$source" "$out/samples.jsonl" ;;
		esac
	done
done

{
	if [[ -e $out/samples.jsonl ]]; then
		bin/report -title "Top 50 of $users users, with k6" -chart "$out/chart.svg" \
			-ratios index/scan,zset/index,cache/index <"$out/samples.jsonl"
		bin/explain -mysql "$LEADERBOARD_MYSQL" -contest "$contest"
		echo
	fi
	if [[ -e $out/rank-samples.jsonl ]]; then
		bin/report -title "Rank among $users users, with k6" -chart "$out/rank-chart.svg" \
			-ratios ranges/count <"$out/rank-samples.jsonl"
	fi
	describe_setting
	echo "- $(k6 version | cut -d ' ' -f 1,2), $DURATION a run"
} >"$out/report.md"
cat "$out/report.md"
say "The report is $out/report.md"
[[ -z ${failed:-} ]] || die "there were wrong or failed replies from:$failed"

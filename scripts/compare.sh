#!/usr/bin/env bash
# Reads the top 50 from each source with k6, and reports a table, a chart and
# both query plans. docs/benchmarks.md has the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh

: "${DURATION:=10s}" "${RUNS:=3}" "${VUS:=32}"

select_operations scan index miss zset cache
need k6
prepare compare
start_service service
users=$(board_size)

# One k6 process for each source, so that the slow requests of one have all
# ended before the next begins.
for ((run = 1; run <= RUNS; run++)); do
	for source in $operations; do
		say "Run $run of $RUNS: $source"
		k6 run --quiet --address '' k6/compare.js \
			-e BASE_URL="$base_url" -e CONTEST="$contest" -e SOURCES="$source" \
			-e DURATION="$DURATION" -e VUS="$VUS" -e SAMPLES="$scratch_dir/sample" ||
			failed="${failed:-} $source"
		cat "$scratch_dir/sample" >>"$out/samples.jsonl"
		rm "$scratch_dir/sample"
	done
done

{
	bin/report -title "Top 50 of $users users, with k6" -chart "$out/chart.svg" \
		-ratios index/scan,zset/index,cache/index <"$out/samples.jsonl"
	bin/explain -mysql "$LEADERBOARD_MYSQL" -contest "$contest"
	describe_setting
	echo "- $(k6 version | cut -d ' ' -f 1,2), $DURATION a run"
} >"$out/report.md"
cat "$out/report.md"
say "The report is $out/report.md"
[[ -z ${failed:-} ]] || die "there were wrong or failed replies from:$failed"

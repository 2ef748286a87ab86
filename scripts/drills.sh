#!/usr/bin/env bash
# Breaks and overloads the service, and measures how it holds up.
# docs/benchmarks.md has the method and the variables.
set -euo pipefail
cd "$(dirname "$0")/.."
for library in scripts/lib/{tools,servers,measure,wrk,writer}.sh scripts/lib/drills_*.sh; do
	# shellcheck source=/dev/null
	source "$library"
done

: "${SOAK_MINUTES:=20}"

select_operations mend restore hang overload contests stall bot pause friends series soak
need wrk mysql mysqldump redis-cli
prepare drills
start_service service

for operation in $operations; do
	say "The drill $operation"
	printf '\n## %s\n\n' "$operation" >>"$out/report.md"
	"drill_$operation" >>"$out/report.md"
done
describe_setting >>"$out/report.md"
cat "$out/report.md"

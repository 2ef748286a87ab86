#!/usr/bin/env bash
# Runs three instances under faults and checks what their clients were told.
# Then plants bugs in a copy of the code, each of which the check must catch.
#
#   SEED    of the faults and the requests (1)
#   FAULTS  the fewest faults (200)
#   WRITES  the fewest acknowledged writes (200000)
#   PARTS   run, plant or both (run,plant)
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

: "${SEED:=1}" "${FAULTS:=200}" "${WRITES:=200000}" "${PARTS:=run,plant}"

need mysqld redis-server
export LEADERBOARD_TEST_SERVERS=required

chaos() { go test -vet=off -count=1 -timeout 2h -v -run TestThePromisesHoldUnderFaults ./cmd/leaderboard -chaos.seed "$SEED" "$@"; }

# plant NAME FILE OLD NEW
plant() {
	local text
	say "Planting $1"
	text=$(<"$2")
	[[ $text == *"$3"* ]] || die "$2 no longer has: $3"
	echo "${text/"$3"/"$4"}" >"$copy/$2"
	(cd "$copy" && chaos -chaos.calm 10s) >"$copy/log" 2>&1 || true
	grep -B 3 'a promise was broken' "$copy/log" | cut -c 1-200 || {
		tail -n 30 "$copy/log" >&2
		die "the check did not catch $1"
	}
	cp "$2" "$copy/$2"
}

[[ $PARTS != *run* ]] || chaos -chaos.faults "$FAULTS" -chaos.writes "$WRITES" -chaos.calm 20s -chaos.pause 10s
[[ $PARTS == *plant* ]] || exit 0

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R go.mod go.sum cache cmd controller internal migrations ranking repository service testenv "$copy"
plant "a skipped version check" cache/lua/apply.lua 'cached[1] ~= from' 'false'
plant "a skipped lease" cache/lua/write.lua 'cached[2] ~= lease' 'false'
plant "a reply before the commit" service/write.go 'err != nil || appended {' 'err != nil || appended {
	if err == nil { for _, w := range batch { select { case w.done <- struct{}{}: default: } } }'
say "Every planted bug was caught"

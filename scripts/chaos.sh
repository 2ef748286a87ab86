#!/usr/bin/env bash
# Runs three instances under faults and checks what their clients were told.
# Then plants bugs in a copy of the code, each of which the check must catch.
# A failed run saves its history in results/chaos, and says how to check it again.
#
#   SEED    of the faults and the requests (1)
#   FAULTS  the fewest faults (200)
#   WRITES  the fewest acknowledged writes (200000)
#   PARTS   any of run, kafka, plant and match (run,kafka,plant); kafka kills consumers
#           and MySQL during 100,000 records; match only makes sure that each
#           planted bug still fits the code
#   BUGS    a regular expression for the names of the bugs to plant (all)
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

: "${SEED:=1}" "${FAULTS:=200}" "${WRITES:=200000}" "${PARTS:=run,kafka,plant}"

# each_bug ACTION calls ACTION NAME FILE OLD NEW for each bug to plant.
each_bug() {
	"$1" "a skipped version check" cache/lua/apply.lua 'cached[1] ~= from' 'false'
	"$1" "a skipped lease" cache/lua/write.lua 'cached[2] ~= lease' 'false'
	"$1" "a guard that never fails" repository/guard.go 'ABS(COUNT(*) - 9223372036854775807 - 1)' 'COUNT(*)'
	"$1" "roots of another version" repository/known.go 'known.partition.Version == p.Version' 'true'
	"$1" "a catch-up that misses users" repository/memory/step.go 's.RowsOf(userIDs)' 's.RowsOf(userIDs[:len(userIDs)/2])'
	"$1" "a shared commit that hides who was overtaken" repository/together.go 'err == nil && !isCurrent(tx)' 'tx == nil'
	"$1" "a late score on a sealed board" ranking/record.go 'p.writableBoardsOf(r, e)' 'p.boardsOf(r, e.At, e.Task)'
	"$1" "a rank that misses a partition" service/partition/gather_ranks.go 'if p != home {' 'if p > home {'
	"$1" "a series sealed without its last sums" service/series/seal.go 's.seals = s.hasReached(goal)' 's.seals, s.users = s.hasReached(goal), nil'
	"$1" "a league that forgets the batch's seats" ranking/ledger_request.go 'maps.Copy(req.openLeagues, req.newOpenLeagues)' ''
	"$1" "a trimming that forgets its earlier steps" repository/trim.go 'tx.readBaseSlots(rs, slots)' 'tx.readBaseSlots(rs, nil)'
	"$1" "a reply before the commit" service/write/addscore.go 'rightlyRouted(tx.Partition, batch))' 'rightlyRouted(tx.Partition, batch))
		if err == nil { for _, queued := range batch { select { case queued.done <- struct{}{}: default: } } }'
}

match() {
	local found
	found=$(grep -cF -- "$3" "$2") || true
	[[ $found == 1 ]] || die "cannot plant $1: $2 must have '$3' on exactly one line; update $0"
}

chaos() { go test -vet=off -count=1 -timeout 2h -v -run TestThePromisesHoldUnderFaults ./cmd/leaderboard -chaos.seed "$SEED" "$@"; }

# plant wants the run to fail on a broken promise, and its saved history to fail again.
plant() {
	local text
	[[ $1 =~ ${BUGS:-.} ]] || return 0
	say "Planting $1"
	planted=$((planted + 1))
	text=$(<"$2")
	echo "${text/"$3"/"$4"}" >"$copy/$2"
	(cd "$copy" && chaos -chaos.calm 10s -chaos.out "$copy/histories") >"$copy/log" 2>&1 || true
	if ! grep -q 'a promise was broken' "$copy/log"; then
		tail -n 30 "$copy/log" >&2
		die "the check did not catch $1"
	fi
	(cd "$copy" && chaos -chaos.recheck "$copy"/histories/*.json) >"$copy/log" 2>&1 || true
	cut -c 1-200 "$copy/log"
	grep -Eq 'contest .*(acknowledged|this read shows|linearizable)' "$copy/log" || die "the saved history does not show $1"
	rm -r "$copy/histories"
	cp "$2" "$copy/$2"
}

for part in ${PARTS//,/ }; do
	[[ $part =~ ^(run|kafka|plant|match)$ ]] || die "PARTS has '$part', but the choices are: run kafka plant match"
done

# This comes first, so that a stale bug is not found only after the long run.
[[ $PARTS == run ]] || each_bug match
[[ $PARTS != match ]] || exit 0

need mysqld redis-server
export LEADERBOARD_TEST_SERVERS=required

[[ $PARTS != *run* ]] || chaos -chaos.faults "$FAULTS" -chaos.writes "$WRITES" -chaos.calm 20s -chaos.pause 10s
if [[ $PARTS == *kafka* ]]; then
	need kcat
	go test -vet=off -count=1 -timeout 30m -v -run TestEachRecordCountsOnceThroughCrashes ./cmd/leaderboard -kafka.records 100000 -kafka.kcat
fi
[[ $PARTS == *plant* ]] || exit 0

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R go.mod go.sum cache cmd controller internal migrations ranking repository service "$copy"
planted=0
each_bug plant
((planted > 0)) || die "no bug has a name that matches BUGS=$BUGS"
say "All $planted bugs that were planted were caught"

#!/usr/bin/env bash
# Measures how long a change takes to reach many open streams of one board, and
# what they cost MySQL and the service. scripts/watchers/main.go has the method.
#
#   WATCHERS    streams in the largest round (2000)
#   DURATION    of the writes in each round (20s)
#   WRITE_RATE  scores a second (20)
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh

: "${WATCHERS:=2000}" "${DURATION:=20s}" "${WRITE_RATE:=20}"

# Not the contest of the other measurements, which expect only the seeded users.
contest=watchers-$USERS

prepare watchers
seed "$contest" "$USERS"
start_service service

status=0
{
	echo "# Watchers of a board of $USERS users"
	echo
	bin/watchers -service "$base_url" -contest "$contest" -mysql "$LEADERBOARD_MYSQL" \
		-watchers "$WATCHERS" -duration "$DURATION" -rate "$WRITE_RATE" || status=$?
	describe_setting
	echo "- $WRITE_RATE scores a second for $DURATION in each round"
} >"$out/report.md"
cat "$out/report.md"
((status == 0)) || die "the measurement failed, for the reason above; the service's log is in $out"
say "The report is $out/report.md"

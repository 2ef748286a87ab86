# shellcheck shell=bash
# The drill that pauses an instance while it holds the locks of contests.
#
#   PAUSE_CONTESTS  how many contests are written to, in one run each (8 80)

: "${PAUSE_CONTESTS:=8 80}"

# Writes must be taken again within max_recovery_ms, and a write to a contest
# that the paused instance never touched must take under max_bystander_ms.
max_recovery_ms=12000
max_bystander_ms=1000

# post_scores BASE_URL CONTEST... posts a score to each contest, all at once, and
# prints the status of each reply.
post_scores() {
	local id targets=()
	for id in "${@:2}"; do targets+=(--output /dev/null "$1/contests/$id/scores"); done
	curl --silent --noproxy '*' --parallel --parallel-immediate --parallel-max 300 --max-time 60 --write-out '%{http_code}\n' \
		--header "Authorization: Bearer $API_KEY" --data '{"user_id":"u1","score":1}' "${targets[@]}" 2>/dev/null || true
}

keep_posting() { while true; do post_scores "$@"; done; }

# held_locks prints the number of transactions that have rows locked.
held_locks() {
	sql_client mysql --skip-column-names --execute 'SELECT COUNT(*) FROM information_schema.innodb_trx WHERE trx_rows_locked > 0'
}

# pause_with_locks PID stops a process at a moment when it holds a lock, and sets
# paused_at and locks.
pause_with_locks() {
	local try
	for try in {1..50}; do
		kill -STOP "$1"
		paused_at=$(now_ms)
		sleep 0.3 # for the commits that it has sent, and for MySQL's list of transactions
		locks=$(held_locks)
		((locks == 0)) || return 0
		kill -CONT "$1"
		sleep 0.2
	done
	die "the instance held no lock at any of $try pauses"
}

# pause_one_of_two CONTESTS prints a row of the table.
pause_one_of_two() {
	local base_url url ids=() n paused paused_url healthy load bystander paused_at locks recovery_ms longest_ms log=$out/bystander.log
	start_service "paused$1"
	paused=$started paused_url=$base_url
	start_service "healthy$1"
	healthy=$started
	for ((n = 1; n <= $1; n++)); do ids+=("pause$1-$n"); done
	for n in "${ids[@]}" "bystander$1"; do
		url=$base_url/contests/$n
		call PUT '' '{}' >/dev/null
	done

	start /dev/null keep_posting "$paused_url" "${ids[@]}"
	load=$started
	sleep 1
	pause_with_locks "$paused"
	start "$log" keep_writing # to the last url, which is the bystander's
	bystander=$started
	until [[ $(post_scores "$base_url" "${ids[@]}" | grep -c '^200$') == "$1" ]] || (($(now_ms) - paused_at > 60000)); do :; done
	recovery_ms=$(($(now_ms) - paused_at))
	kill -CONT "$paused"
	for n in "$bystander" "$load" "$paused" "$healthy"; do stop "$n"; done

	[[ -s $log ]] || die "no write to the other contest was answered"
	! grep -v '^200 ' "$log" >&2 || die "the writes above, to the other contest, failed"
	longest_ms=$(sort -n -k 2 "$log" | awk 'END { printf "%.0f", $2 * 1000 }')
	echo "| $1 | $locks | $recovery_ms | $(grep -c . "$log") | $longest_ms |"
	((recovery_ms <= max_recovery_ms)) || die "the contests took $recovery_ms ms to recover"
	((longest_ms < max_bystander_ms)) || die "a write to the other contest took $longest_ms ms"
}

drill_pause() {
	local contests
	printf '| Contests | Locks held | All take writes again (ms) | Writes to another contest | Longest of those (ms) |\n|--:|--:|--:|--:|--:|\n'
	for contests in $PAUSE_CONTESTS; do pause_one_of_two "$contests"; done
}

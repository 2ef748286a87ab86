# shellcheck shell=bash
# The drill of clients that ask for large replies and never read them.

stalled_readers=500
max_stalled_rss_mb=400

# seed_cells gives each of 200 users a score on each of 500 tasks.
seed_cells() {
	local user
	call PUT '' '{}' >/dev/null
	for ((user = 1; user <= 200; user++)); do
		call POST /scores/batch "{\"scores\":[$(seq -s, -f "{\"user_id\":\"u$user\",\"task\":\"task%g\",\"score\":$user}" 500)]}" >/dev/null
	done
}

# seconds_to_get PATH [CURL_FLAG...] prints how long a whole reply took to come. Like
# a well-behaved client, it asks again when it is told to.
seconds_to_get() {
	local began
	began=$(now_ms)
	fetch "$url/$1" --fail --no-show-error --retry 30 "${@:2}" >/dev/null
	awk -v ms=$(($(now_ms) - began)) 'BEGIN { printf "%.1f", ms / 1000 }'
}

# stall NAME PATH prints a row of the table. Each reader asks a new instance for
# PATH, in which a # stands for a number of its own.
stall() {
	local base_url url pid n socket sockets=() top keyed public slow slow_reader rss
	local large='leaderboard?tasks=true&limit=200'
	say "$1"
	start_service stall
	pid=$started url=$base_url/contests/stall
	fetch "$url/$large" >"$scratch_dir/whole"
	# curl's own --limit-rate reads in bursts of megabytes, so the pace is set by a pipe.
	curl --silent --noproxy '*' "$url/$large" | {
		while (($(head -c 50000 | tee -a "$scratch_dir/slow" | wc -c) > 0)); do sleep 0.2; done
	} &
	slow_reader=$!
	sleep 1
	for ((n = 0; n < stalled_readers; n++)); do
		exec {socket}<>"/dev/tcp/127.0.0.1/${base_url##*:}"
		printf 'GET /contests/stall/%s HTTP/1.1\r\nHost: drill\r\n\r\n' "${2//#/$((200 + n))}" >&"$socket"
		sockets+=("$socket")
	done
	top=$(seconds_to_get leaderboard)
	keyed=$(seconds_to_get "$large" --header "Authorization: Bearer $API_KEY")
	public=$(seconds_to_get "$large")
	wait "$slow_reader"
	slow=$(cmp "$scratch_dir/whole" "$scratch_dir/slow") || die "the slow reader did not get its reply: $slow"
	rm "$scratch_dir/slow"
	rss=$(peak_rss "$pid")
	for socket in "${sockets[@]}"; do exec {socket}>&-; done
	stop "$pid"
	echo "| $1 | $rss | $top | $keyed | $public |"
	((${rss%.*} < max_stalled_rss_mb)) || die "the service took $rss MB"
}

drill_stall() {
	local url=$base_url/contests/stall
	seed_cells
	printf '| %d stalled readers of | Peak RSS (MB) | Top 50 (s) | The large page with a key (s) | Without (s) |\n' "$stalled_readers"
	printf '|---|--:|--:|--:|--:|\n'
	stall "One page" 'leaderboard?tasks=true&limit=200'
	stall "A page each" 'leaderboard?tasks=true&limit=#'
	stall "One stream" 'stream?tasks=true&limit=200'
	stall "A stream each" 'stream?tasks=true&limit=#'
	printf '\nEach time, a client that read 250 KB a second got the whole page.\n'
}

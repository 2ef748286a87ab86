# shellcheck shell=bash
# The drills in which one user, two contests or many idle series could slow the rest.

: "${BOT_EVENTS:=200000,1700000}" "${SERIES:=2000}"

# expect_status PATTERN METHOD PATH [BODY] calls the contest at url.
expect_status() {
	local status
	: >"$scratch_dir/reply"
	status=$(curl --silent --noproxy '*' --max-time 600 --output "$scratch_dir/reply" --write-out '%{http_code}' \
		--request "$2" --header "Authorization: Bearer $API_KEY" --data "${4:-}" "$url$3") || true
	[[ $status == $1 ]] || die "$2 $3 answered $status and not $1: $(<"$scratch_dir/reply")"
}

# call_each METHOD URL BODY [CURL_FLAG...] makes a request for each URL of a pattern such as /a[1-9].
call_each() {
	curl --silent --fail --fail-early --noproxy '*' --request "$1" --header "Authorization: Bearer $API_KEY" --data "$3" "${@:4}" "$2" >/dev/null 2>&1 ||
		die "a request to $2 failed"
}

# await_body URL TEXT waits for a reply that has the text.
await_body() {
	local deadline=$((SECONDS + 600))
	until [[ $(curl --silent --noproxy '*' "$1") == *"$2"* ]]; do
		((SECONDS < deadline)) || die "$1 never had $2"
		sleep 0.02
	done
}

# bot_step NAME COMMAND... prints a row of the table, and fails if another user's write waited a second.
bot_step() {
	local row name=$1
	shift
	timed() {
		local began
		sleep 0.3
		began=$(now_ms)
		"$@"
		echo $(($(now_ms) - began)) >"$scratch_dir/took"
		sleep 0.3
	}
	under_writes "$name" timed "$@" >"$scratch_dir/row"
	row=$(awk -F ' *[|] *' '{ print $6 }' "$scratch_dir/row")
	echo "| $events | $name | $(<"$scratch_dir/took") | $row | $(peak_rss "$pid") |"
	((row < 1000)) || die "a write waited $row ms"
}

drill_bot() {
	local events url pid writers=(u1 u2 u3) loader=$base_url base_url item='{"user_id":"bot","score":1}'
	printf '{"scores":[%s%s]}' "$(for _ in {1..999}; do printf '%s,' "$item"; done)" "$item" >"$scratch_dir/batch"
	freeze() {
		expect_status 200 PATCH '' '{"freeze_at":"2999-01-01T00:00:00Z"}'
		await_body "$url/leaderboard/bot" "\"score\":$events,"
	}
	erase() {
		while url=$base_url expect_status '@(204|503)' DELETE '/users/bot?erase=true' && [[ $(<"$scratch_dir/reply") == *erasure_unfinished* ]]; do :; done
		[[ $(fetch "$url/events?user_id=bot" --header "Authorization: Bearer $API_KEY") == '{"events":[]}' ]] || die "the bot was not erased"
	}

	printf '| Events | Work | Takes (ms) | Longest other write (ms) | Peak RSS (MB) |\n|--:|---|--:|--:|--:|\n'
	for events in ${BOT_EVENTS//,/ }; do
		((events > 50000 && events % 1000 == 0)) || die "BOT_EVENTS must be whole thousands above 50000"
		say "Giving one user $events events"
		url=$loader/contests/bot$events
		expect_status 201 PUT '' '{}'
		call_each POST "$url/scores/batch?[1-$((events / 1000))]" "@$scratch_dir/batch"
		start_service bot # whose peak memory is not that of the loading
		pid=$started url=$base_url/contests/bot$events
		bot_step 'A late score, refused' expect_status 413 POST /scores '{"user_id":"bot","score":1,"at":"2020-01-01T00:00:00Z"}'
		bot_step 'A void, refused' expect_status 413 PUT /events/1/void
		bot_step Hide expect_status 204 PUT /hidden/bot
		bot_step Unhide expect_status 204 DELETE /hidden/bot
		bot_step 'A freeze, until its board is built' freeze
		bot_step Remove expect_status 204 DELETE /leaderboard/bot
		bot_step Erase erase
		stop "$pid"
	done
}

# lone_latency NAME URL prints the median and the 99th percentile of one connection's reads.
lone_latency() {
	OPERATION=$1 CONNECTIONS=1 SAMPLES=$out/friends.jsonl USERS=$USERS \
		wrk --threads 1 --connections 1 --duration 10s --timeout 60s --script scripts/wrk/read.lua "$2" >>"$out/wrk.log" ||
		die "a read of $2 failed"
	tail -n 1 "$out/friends.jsonl" | sed -E 's/.*"p50_ms":([0-9.]+).*"p99_ms":([0-9.]+).*/\1 \2/' | awk '{ printf "%.1f | %.1f", $1, $2 }'
}

drill_friends() {
	local n friends crowds=() top probe
	for n in 1 2 3; do seed "friends$n" 100000; done
	friends=$(for n in {1..199}; do printf 'user_id=u%d&' $((n * 499)); done)
	row() {
		top=$(lone_latency top "$base_url/contests/friends3/leaderboard")
		probe=$(lone_latency probe "$base_url/readyz")
		echo "| $1 | $top | $probe |"
	}

	printf '| Beside | Top 50: p50 (ms) | p99 | `/readyz`: p50 (ms) | p99 |\n|---|--:|--:|--:|--:|\n'
	row Nothing
	for n in 1 2; do
		start "$out/crowd$n.log" wrk --threads 1 --connections 128 --duration 60s --timeout 60s \
			--script scripts/wrk/random.lua "$base_url/contests/friends$n/leaderboard?${friends}user_id=u{1..100000}"
		crowds+=("$started")
	done
	sleep 2
	row '256 connections that ask for 200 friends'
	for n in "${crowds[@]}"; do stop "$n"; done
	settle
}

drill_series() {
	local url n before after began took longest=0
	questions() { sql_client mysql --batch --skip-column-names --execute "SHOW GLOBAL STATUS LIKE 'Questions'" | cut -f 2; }
	say "Creating $SERIES series, each over a contest of its own"
	call_each PUT "$base_url/contests/source[1-$SERIES]" '{}'
	call_each POST "$base_url/contests/source[1-$SERIES]/scores" '{"user_id":"u1","score":1}'
	for ((n = 1; n <= SERIES; n++)); do
		url=$base_url/contests/series$n expect_status 201 PUT '' "{\"sources\":[{\"contest_id\":\"source$n\",\"weight\":1}]}"
	done
	before=$(questions)
	sleep 10
	after=$(questions)

	url=$base_url/contests/source$SERIES
	for n in {2..21}; do
		sleep "0.$((RANDOM % 10))"
		expect_status 200 POST /scores '{"user_id":"u1","score":1}'
		began=$(now_ms)
		await_body "$base_url/contests/series$SERIES/leaderboard" "\"score\":$n,"
		took=$(($(now_ms) - began))
		longest=$((took > longest ? took : longest))
	done
	echo "$SERIES idle series cost $(((after - before) / 10)) statements a second. One of them followed 20 scores within $longest ms each."
	((after - before < 500 && longest < 2000)) || die "that is too much"
}

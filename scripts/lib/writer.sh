# shellcheck shell=bash
# Writes to the contest at url, and times slow work by the writes that go on
# beside it. Sourced after measure.sh.

call() { fetch "$url$2" --request "$1" --header "Authorization: Bearer $API_KEY" --data "$3"; }

# use_cache_size SIZE returns when the cache of that size answers.
use_cache_size() {
	local path=leaderboard deadline=$((SECONDS + 3600))
	call PATCH '' "{\"cache_size\":$1}" >/dev/null
	[[ $1 == 50 ]] || path=leaderboard/u1
	until fetch "$url/$path" --include | grep -i '^x-cache: hit' >/dev/null; do
		((SECONDS < deadline)) || die "the cache was not filled within an hour"
		sleep 0.5
	done
}

# keep_writing posts one score at a time, and prints each status and its seconds.
# It goes to one of the users in writers, or to any seeded one.
keep_writing() {
	local user
	while true; do
		user=u$(($(random_below "$USERS") + 1))
		[[ -z ${writers:-} ]] || user=${writers[RANDOM % ${#writers[@]}]}
		curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code} %{time_total}\n' "$url/scores" \
			--header "Authorization: Bearer $API_KEY" --data "{\"user_id\":\"$user\",\"score\":1}" || true
		sleep 0.1
	done
}

writes_table() { printf '| Work | Seconds | Writes | Median (ms) | Longest (ms) |\n|---|--:|--:|--:|--:|\n'; }

# under_writes NAME COMMAND... prints a row of that table, and fails if a write did.
under_writes() {
	local name=$1 log=$out/writes.log began=$SECONDS writer
	shift
	say "$name"
	start "$log" keep_writing
	writer=$started
	"$@"
	stop "$writer"
	[[ -s $log ]] || die "no write was answered"
	! grep -v '^200 ' "$log" >&2 || die "the writes above failed"
	sort -n -k 2 "$log" | awk -v name="$name" -v took=$((SECONDS - began)) '{ ms[NR] = $2 * 1000 }
		END { printf "| %s | %d | %d | %.0f | %.0f |\n", name, took, NR, ms[int((NR + 1) / 2)], ms[NR] }'
}

# shellcheck shell=bash
# The drills that break something. Each prints its part of the report, and
# fails if the service does not keep its promise.

# sql_client PROGRAM ARG... runs mysql or mysqldump on the private server.
sql_client() { "$1" --no-defaults --user=root --host=127.0.0.1 --port="$mysql_port" "${@:2}"; }

drill_mend() {
	local url=$base_url/contests/$contest findings=$out/verify.log writers fault
	seed "$contest" "$USERS"
	# Only the last users write, since a write may overwrite a count that it passes.
	mapfile -t writers < <(fetch "$url/leaderboard?limit=100&offset=$((USERS - 100))" | grep -o '"user_id":"[^"]*' | cut -d '"' -f 4)

	alter_by_hand() {
		fetch "$url/leaderboard" >/dev/null
		sql_client mysql leaderboard --execute "
			UPDATE scores SET score = score + 1 WHERE contest_id = '$contest' AND user_id = 'u7';
			UPDATE ranges SET parts = CONCAT(x'01', SUBSTRING(parts, 3)) WHERE contest_id = '$contest' AND level = 1 ORDER BY score DESC LIMIT 1"
		redis-cli -u "$LEADERBOARD_REDIS" eval "redis.call('ZINCRBY', KEYS[1], 1, redis.call('ZRANGE', KEYS[1], -1, -1)[1])" \
			1 "leaderboard:{$contest}:board:live||" >/dev/null
	}
	audit() { bin/leaderboard "$1" --contest "$contest" >"$findings" 2>"$out/progress.log"; }
	finds_faults() {
		alter_by_hand
		! audit verify || die "verify found nothing"
		for fault in 'user "u7" has' 'range of level 0 at the top has the count 1,' 'the cache has user'; do
			grep -q "$fault" "$findings" || die "verify did not say: $fault; see $findings"
		done
	}

	writes_table
	under_writes '`verify`, which names all three' finds_faults
	under_writes '`rebuild`' audit rebuild
	under_writes '`verify`, which finds nothing' audit verify
}

# The backup is loaded into another database, so that the old instance keeps the
# cache confirmed up to the moment of the switch.
drill_restore() {
	local server=${LEADERBOARD_MYSQL%/*} url old restored began base_url dump_flags=(--set-gtid-purged=OFF)
	[[ $(mysqldump --no-defaults --version) != *MariaDB* ]] || dump_flags=()
	sql_client mysql --execute 'DROP DATABASE IF EXISTS original; CREATE DATABASE original; DROP DATABASE IF EXISTS restored; CREATE DATABASE restored'
	bin/leaderboard seed --mysql "$server/original" --contest restore --users 10000 >&2
	start_service original --mysql "$server/original"
	url=$base_url/contests/restore old=$started
	restored=$(fetch "$url/leaderboard")
	sql_client mysqldump --single-transaction --no-tablespaces --hex-blob "${dump_flags[@]}" original | sql_client mysql restored
	call POST /scores '{"user_id":"lost","score":999999}' >/dev/null
	start_service restored --mysql "$server/restored"
	[[ $(fetch "$url/leaderboard?fresh=true") == *'"lost"'* ]] || die "the score after the backup does not show"

	began=$(now_ms)
	until [[ $(fetch "$base_url/contests/restore/leaderboard") == "$restored" ]]; do
		(($(now_ms) - began < 1000)) || die "the restored standing was not served within 1 s"
	done
	echo "The restored standing was served $(($(now_ms) - began)) ms after the cache was last confirmed."
	stop "$started"
	stop "$old"
}

drill_hang() {
	local url=$base_url/contests/hang size path longest
	seed hang 10000
	printf '| `cache_size` | Read | Longest (ms) |\n|---|---|--:|\n'
	for size in 50 '"all"'; do
		for path in '?limit={50..50}' '/u{1..10000}?around=4'; do
			use_cache_size "$size"
			(sleep 2 && kill -STOP "$redis_pid" && sleep 4; kill -CONT "$redis_pid") &
			DURATION=8s samples=$out/hang.jsonl drive hang random "$READ_CONNECTIONS" "$url/leaderboard$path"
			wait $!
			longest=$(tail -n 1 "$out/hang.jsonl" | sed -E 's/.*"max_ms":([0-9]+).*/\1/')
			echo "| $size | \`$path\` | $longest |"
			((longest < 1000)) || die "a read took $longest ms while Redis hung"
		done
	done
}

#!/usr/bin/env bash
# Caches a whole board, lets it expire, caches it again and drops it. Every answer
# must be the database's, and nothing may hold Redis for long.
# docs/benchmarks.md has the method.
set -euo pipefail
cd "$(dirname "$0")/.."
for library in tools servers measure writer; do
	# shellcheck source=/dev/null
	source "scripts/lib/$library.sh"
done

max_ms=20

redis() { redis-cli -u "$LEADERBOARD_REDIS" "$@"; }
redis_info() { redis info memory | sed -n "s/^$1:\([0-9]*\).*/\1/p"; }

# compare gives a random user a point and wants the same rank with and without
# the cache. It counts the answers, and those that were hits.
compare() {
	local user stored cached
	user=u$(($(random_below "$USERS") + 1))
	call POST /scores "{\"user_id\":\"$user\",\"score\":1}" >/dev/null
	stored=$(fetch "$url/leaderboard/$user?around=4&source=ranges") || exit
	cached=$(fetch "$url/leaderboard/$user?around=4" --dump-header "$scratch_dir/headers") || exit
	[[ $cached == "$stored" ]] || die "the rank of $user is not exact"
	compared=$((compared + 1))
	if grep -qi '^x-cache: hit' "$scratch_dir/headers"; then hits=$((hits + 1)); fi
}

is_serving() { compare && ((hits >= 20)); }

is_freed() { (($(redis_info used_memory) < empty + 10000000 && $(redis_info lazyfree_pending_objects) == 0)); }

patiently() {
	local deadline=$((SECONDS + 3600))
	until "$@"; do
		((SECONDS < deadline)) || die "gave up waiting for: $*"
		sleep 0.25
	done
}

fill() {
	call PATCH '' '{"cache_size":"all"}' >/dev/null
	patiently is_serving
	bytes=$((($(redis_info used_memory) - empty) / USERS))
}

# An instance frees expired boards when it starts, and every ten minutes. A read
# would fill the board again.
expire() {
	local base_url
	redis pexpire "leaderboard:{$contest}:head" 1 >/dev/null
	start_service janitor
	patiently is_freed
	stop "$started"
}

drop() {
	call PATCH '' '{"cache_size":50}' >/dev/null
	for _ in {1..50}; do compare; done
	patiently is_freed
}

# phase NAME prints a row. The latency monitor also sees what is no command, such as an expiry.
phase() {
	local began=$SECONDS compared=0 hits=0 longest
	say "$1"
	redis slowlog reset >/dev/null
	redis latency reset >/dev/null
	"$1"
	longest=$({
		echo 0
		redis --json slowlog get -1 | grep -aEo '\[[0-9]+,[0-9]+,[0-9]+,' | awk -F , '{ print int(($3 + 999) / 1000) }' || true
		redis --json latency latest | grep -Eo '",[0-9]+,[0-9]+,[0-9]+' | cut -d , -f 4 || true
	} | sort -n | tail -n 1)
	echo "| $1 | $((SECONDS - began)) | $compared | $longest |"
	((longest <= max_ms)) || slow="$slow $1"
}

need redis-cli
prepare depth
seed "$contest" "$USERS"
start_service service
url=$base_url/contests/$contest empty=$(redis_info used_memory) slow=
redis config set slowlog-log-slower-than 5000 slowlog-max-len 100000 latency-monitor-threshold 5 >/dev/null

{
	printf '# A cache of all %d users\n\n| Phase | Seconds | Answers compared | Longest in Redis (ms, rounded up; 0 is under 5) |\n|---|--:|--:|--:|\n' "$USERS"
	for name in fill expire fill drop; do phase "$name"; done
	printf '\nRedis holds %d bytes a user.\n' "$bytes"
	describe_setting
} >"$out/report.md"
cat "$out/report.md"
[[ -z $slow ]] || die "Redis was held for over $max_ms ms during:$slow"

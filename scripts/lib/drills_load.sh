# shellcheck shell=bash
# The drills that load the service too hard or for too long.

max_rss_mb=500

# mix SECONDS CONNECTIONS runs mix.lua, and sets served, refused (both a second) and p50_ms.
mix() {
	local wrong
	read -r _ served refused wrong p50_ms < <(
		wrk --threads 1 --connections "$2" --duration "$1" --timeout 60s --script scripts/wrk/mix.lua "$base_url" | grep '^mix ')
	((wrong == 0 && served > 0)) || die "$served requests a second were served, and $wrong neither served nor clearly refused"
}

metric() { fetch "$base_url/metrics" | awk -v name="$1" '$1 == name { printf "%.0f", $2; found = 1 } END { exit !found }'; }

# overload COMMAND... runs a load on a new instance, and wants that to serve
# everything again afterwards.
overload() {
	local base_url pid served refused p50_ms rss
	start_service overload
	pid=$started
	"$@"
	rss=$(peak_rss "$pid")
	printf '\nA second: %d requests served and %d refused, in a median of %d ms. Peak RSS: %s MB.\n' "$served" "$refused" "$p50_ms" "$rss"
	((${rss%.*} < max_rss_mb)) || die "the service took $rss MB"
	((served + refused >= ${OFFERED:-1} * served)) || die "the load was not $OFFERED times what the service took"
	settle
	mix 5 8
	((refused == 0)) || die "the service did not recover"
	echo "Afterwards, at 8 connections: $served served and none refused."
	stop "$pid"
}

beside_a_quiet_contest() {
	local url=$base_url/contests/quiet
	call PUT '' '{}' >/dev/null
	writes_table
	under_writes "Another contest" "$@"
}

drill_overload() {
	seed hot1 100000
	PREFIX=hot CONTESTS=1 USERS=100000 BATCH=100 READS=0 PAUSE_MS=200 OFFERED=10 overload beside_a_quiet_contest mix 30 512
}

drill_contests() {
	call_each PUT "$base_url/contests/many[1-10000]" '{}' --parallel
	PREFIX=many CONTESTS=10000 USERS=20 BATCH=5 READS=0.5 PAUSE_MS=100 overload mix 30 2000
}

# footprint prints goroutines, open files and the heap's goal in MB, which is
# twice what was live at the last collection.
footprint() {
	local goroutines files heap
	goroutines=$(metric go_goroutines) && files=$(metric process_open_fds) && heap=$(metric go_memstats_next_gc_bytes) &&
		echo "$goroutines $files $((heap / 1000000))"
}

watch_briefly() {
	while true; do curl --silent --noproxy '*' --max-time 2 "$base_url/contests/soak$((RANDOM % 4 + 1))/stream?offset=$RANDOM" >/dev/null || true; done
}

drill_soak() {
	local url base_url pid watcher served refused p50_ms round n first last
	local settings=('{}' '{"cache_size":"all"}' '{"periods":["daily"],"ties":"shared"}' '{"cache_size":5000,"operator":"set"}')
	start_service soak
	pid=$started
	for n in 1 2 3 4; do
		url=$base_url/contests/soak$n
		call PUT '' "${settings[n - 1]}" >/dev/null
		seed "soak$n" 20000
	done
	printf '| Minute | Requests/s | Goroutines | Open files | Heap goal (MB) |\n|--:|--:|--:|--:|--:|\n'
	for round in 1 2 3 4 5; do
		start /dev/null watch_briefly
		watcher=$started
		PREFIX=soak CONTESTS=4 USERS=20000 BATCH=1 READS=0.7 PAUSE_MS=150 mix $((SOAK_MINUTES * 12)) 64
		stop "$watcher"
		sleep 3 # for the last stream to end
		read -ra last < <(footprint) || die "the service gave no metrics"
		((round > 1)) || first=("${last[@]}")
		echo "| $((round * SOAK_MINUTES / 5)) | $served | ${last[0]} | ${last[1]} | ${last[2]} |"
	done
	# Pools may have grown to their limits since the first round, but no further.
	((last[0] <= first[0] + 30 && last[1] <= first[1] + 30 && last[2] <= first[2] * 5 / 4)) || die "the service grew during the soak"
	stop "$pid"
}

# shellcheck shell=bash
# The setting that every measurement shares: private servers, a seeded contest
# and a folder for results. Sourced after tools.sh and servers.sh.
#
#   USERS    users in the contest (100000)
#   DATA     a folder that keeps the seeded data for next time (none)
#   RESULTS  where reports go (results)

: "${USERS:=100000}" "${RESULTS:=results}"

# A contest is named after its size, so that one data folder can hold several.
contest=$USERS
export K6_NO_USAGE_REPORT=true

# A key or a demo meant for the user's own instance would spoil the run.
unset LEADERBOARD_API_KEY LEADERBOARD_DEMO

# prepare NAME starts MySQL and Redis on the folder dir, and sets mysql_port,
# redis_pid, and out to an empty folder for the results.
prepare() {
	need mysqld redis-server curl
	go build -o bin/ ./scripts/...

	# Not in the temporary folder: that may be in memory, where a flush is free.
	dir=${DATA:-.local/$1}
	[[ -n ${DATA:-} ]] || discard_dir=$PWD/$dir
	[[ -n ${DATA:-} ]] || rm -rf "$dir"
	mkdir -p "$dir"
	dir=$(cd "$dir" && pwd)

	out=$RESULTS/$1
	rm -rf "$out"
	mkdir -p "$out"

	mysql_port=$(bin/freeport)
	start_mysql "$dir" "$mysql_port"
	start_redis "$dir" "$(bin/freeport)"
	redis_pid=$started
	export LEADERBOARD_DATA_DIR=$dir/service
	ticks_before=$(cpu_ticks)
}

# seed CONTEST USERS fills a contest, unless an earlier run finished doing so.
seed() {
	[[ $2 =~ ^[1-9][0-9]*$ ]] || die "a number of users must be a whole number above 0, not '$2'"
	if [[ -e $dir/seeded-$1 ]]; then
		say "Reading contest $1 into the buffer pool"
		bin/warm -mysql "$LEADERBOARD_MYSQL" -contest "$1"
		return
	fi
	say "Seeding $2 users in contest $1"
	bin/leaderboard seed --contest "$1" --users "$2" >&2
	touch "$dir/seeded-$1"
}

discard_dir=
trap 'stop_all; [[ -z $discard_dir ]] || rm -rf "$discard_dir"' EXIT

# start_service NAME [FLAG...] starts an instance, and sets base_url and API_KEY.
start_service() {
	local log=$out/$1.log addr
	shift
	addr=127.0.0.1:$(bin/freeport)
	start "$log" bin/leaderboard serve --addr "$addr" --compare "$@"
	await "$log" bin/leaderboard health --addr "$addr"
	base_url=http://$addr
	API_KEY=$(<"$LEADERBOARD_DATA_DIR/api-key")
	export API_KEY
}

# fetch URL [CURL_FLAG...] prints the body of a reply, which must be a 200 or a 201.
fetch() {
	local status
	status=$(curl --silent --show-error --noproxy '*' --max-time 120 \
		--output "$scratch_dir/body" --write-out '%{http_code}' "$@") || die "the request to $1 failed"
	[[ $status == 20[01] ]] || die "$1 answered $status: $(<"$scratch_dir/body")"
	cat "$scratch_dir/body"
}

# settle waits for the requests that a load generator hung up on, which the
# servers still finish, at the cost of whatever is measured next.
settle() { bin/idle -mysql "$LEADERBOARD_MYSQL"; }

# select_operations NAME... sets operations to those that OPS names, or to all.
# They keep the order given here.
select_operations() {
	local name wanted=${OPS:-$*}
	wanted=${wanted//,/ }
	for name in $wanted; do
		[[ " $* " == *" $name "* ]] || die "OPS has '$name', but the choices are: $*"
	done
	operations=
	for name; do
		[[ " $wanted " != *" $name "* ]] || operations="$operations $name "
	done
}

selected() { [[ $operations == *" $1 "* ]]; }

# RANDOM alone has only 15 bits.
random_below() { echo $(((RANDOM << 15 | RANDOM) % $1)); }

now_ms() { echo $((${EPOCHREALTIME/[.,]/} / 1000)); }

# peak_rss PID prints megabytes.
peak_rss() {
	if [[ -r /proc/$1/status ]]; then
		awk '/^VmHWM:/ { printf "%.1f", $2 * 1024 / 1e6 }' "/proc/$1/status"
	else
		echo unknown
	fi
}

# board_size prints the number of users that the service reports.
board_size() {
	fetch "$base_url/contests/$contest/leaderboard?limit=1" | sed -E 's/.*"total": ?([0-9]+).*/\1/'
}

# cpu_ticks prints all the CPU time since boot, and the part of it that a virtual
# machine's host gave to others. It prints nothing where there is no /proc.
cpu_ticks() {
	[[ ! -r /proc/stat ]] || awk '$1 == "cpu" { print $2 + $3 + $4 + $5 + $6 + $7 + $8 + $9, $9 }' /proc/stat
}

# describe_setting prints what a reader needs in order to repeat the run.
describe_setting() {
	local cpu
	cpu=$(sed -n '/^model name/{s/.*: //p;q;}' /proc/cpuinfo 2>/dev/null || sysctl -n machdep.cpu.brand_string)
	cat <<-END

		## Setting

		- $(getconf _NPROCESSORS_ONLN) cores (${cpu:-unknown model}, $(uname -sm)), shared by the load generator and all servers
		- $(bin/leaderboard version)
		- MySQL $(mysqld --no-defaults --version | sed -E 's/.* Ver ([^ ]+).*/\1/'): buffer pool $BUFFER_POOL, redo log $REDO_LOG, log writer threads $LOG_THREADS, redo log and binary log flushed at every commit
		- Redis $(redis-server --version | sed -E 's/.* v=([^ ]+).*/\1/')
	END
	echo "$ticks_before $(cpu_ticks)" |
		awk 'NF == 4 { printf "- %.0f%% of the CPU time went to other virtual machines (steal)\n", 100 * ($4 - $2) / ($3 - $1) }'
}

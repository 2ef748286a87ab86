# shellcheck shell=bash
# The setting that every measurement shares: private servers, a seeded contest
# and a folder for results. Sourced after tools.sh and servers.sh.
#
#   USERS    users in the contest (100000)
#   DATA     a folder that keeps the seeded data for next time (none)
#   RESULTS  where reports go (results)

: "${USERS:=100000}" "${RESULTS:=results}"

contest=1
export K6_NO_USAGE_REPORT=true

# A key or a demo meant for the user's own instance would spoil the run.
unset LEADERBOARD_API_KEY LEADERBOARD_DEMO

# prepare NAME starts MySQL and Redis, seeds the contest, and sets out to an
# empty folder for the results.
prepare() {
	need mysqld redis-server curl
	go build -o bin/ ./scripts/...

	# Not in the temporary folder: that may be in memory, where a flush is free.
	local dir=${DATA:-.local/$1}
	[[ -n ${DATA:-} ]] || discard_dir=$PWD/$dir
	[[ -n ${DATA:-} ]] || rm -rf "$dir"
	mkdir -p "$dir"
	dir=$(cd "$dir" && pwd)

	out=$RESULTS/$1
	rm -rf "$out"
	mkdir -p "$out"

	start_mysql "$dir" "$(bin/freeport)"
	start_redis "$dir" "$(bin/freeport)"
	export LEADERBOARD_DATA_DIR=$dir/service

	say "Seeding $USERS users"
	bin/leaderboard seed --contest "$contest" --users "$USERS"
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

# fetch URL prints the body of a reply, which must be a 200.
fetch() {
	local status
	status=$(curl --silent --show-error --noproxy '*' --max-time 120 \
		--output "$scratch_dir/body" --write-out '%{http_code}' "$1") || die "GET $1 failed"
	[[ $status == 200 ]] || die "GET $1 answered $status: $(<"$scratch_dir/body")"
	cat "$scratch_dir/body"
}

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

# board_size prints the number of users that the service reports, which in a
# kept data folder can be more than USERS.
board_size() {
	fetch "$base_url/contests/$contest/leaderboard?limit=1" | sed -E 's/.*"total": ?([0-9]+).*/\1/'
}

# describe_setting prints what a reader needs in order to repeat the run.
describe_setting() {
	local cpu
	cpu=$(sed -n '/^model name/{s/.*: //p;q;}' /proc/cpuinfo 2>/dev/null || sysctl -n machdep.cpu.brand_string)
	cat <<-END

		## Setting

		- $(getconf _NPROCESSORS_ONLN) cores (${cpu:-unknown model}, $(uname -sm)), shared by the load generator and all servers
		- $(bin/leaderboard version)
		- MySQL $(mysqld --no-defaults --version | sed -E 's/.* Ver ([^ ]+).*/\1/'): buffer pool $BUFFER_POOL, redo log $REDO_LOG, redo log and binary log flushed at every commit
		- Redis $(redis-server --version | sed -E 's/.* v=([^ ]+).*/\1/')
	END
}

# shellcheck shell=bash
# Starts private servers on loopback, and stops them when the script ends.
# Sourced after tools.sh.
#
#   BUFFER_POOL  size of InnoDB's buffer pool (1G)
#   REDO_LOG     capacity of InnoDB's redo log (1G)
#   LOG_THREADS  MySQL's innodb_log_writer_threads (OFF); see docs/operations.md

: "${BUFFER_POOL:=1G}" "${REDO_LOG:=1G}" "${LOG_THREADS:=OFF}"

running=    # process ids, newest first, which is the order to stop them in
started=    # the id of the process that start began last
scratch_dir=$(mktemp -d)

# start LOG COMMAND... runs COMMAND in the background until the script ends.
start() {
	local log=$1
	shift
	: >"$log"
	"$@" >>"$log" 2>&1 &
	adopt $!
}

adopt() {
	started=$1
	running="$1 $running"
}

# stop PID asks a process to end, and waits until it has.
stop() {
	local pid others=
	kill "$1" 2>/dev/null || true
	wait "$1" 2>/dev/null || true
	for pid in $running; do
		[[ $pid == "$1" ]] || others="$others $pid"
	done
	running=$others
}

stop_all() {
	local pid
	trap '' INT TERM HUP # A second Ctrl-C must not leave servers behind.
	for pid in $running; do stop "$pid"; done
	rm -rf "$scratch_dir"
}

exit_on_signals() {
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
}

trap stop_all EXIT
exit_on_signals

# await LOG CHECK... waits until CHECK passes for the process started last. It
# is patient, because MySQL can take minutes to recover a large database.
await() {
	local log=$1 deadline=$((SECONDS + 600))
	shift
	until "$@" >/dev/null 2>&1; do
		if ! kill -0 "$started" 2>/dev/null || ((SECONDS > deadline)); then
			tail -n 20 "$log" >&2
			die "a server did not start; the end of its log is above"
		fi
		sleep 0.1
	done
}

# start_mysql DIR PORT serves the data in DIR, and exports LEADERBOARD_MYSQL.
# Every commit is flushed to the redo log and to the binary log.
start_mysql() {
	local dir=$1 port=$2 log=$1/mysql.log
	local common=(--no-defaults --tmpdir="$scratch_dir") flavour initialize
	((EUID != 0)) || common+=(--user=root)
	if [[ $(mysqld --no-defaults --version) == *MariaDB* ]]; then
		flavour=(--innodb-log-file-size="$REDO_LOG")
		initialize=(mariadb-install-db "${common[@]}" --auth-root-authentication-method=normal --skip-test-db)
	else
		flavour=(--innodb-redo-log-capacity="$REDO_LOG" --innodb-log-writer-threads="$LOG_THREADS" --loose-mysqlx=OFF)
		initialize=(mysqld "${common[@]}" --initialize-insecure)
	fi

	mkdir -p "$dir"
	if [[ ! -d $dir/mysql ]]; then
		say "Creating a MySQL data folder in $dir"
		# Under another name until it is whole, in case we are interrupted.
		rm -rf "$dir/mysql.new"
		"${initialize[@]}" --datadir="$dir/mysql.new" >"$log" 2>&1 || die "$(tail -n 20 "$log")"
		mv "$dir/mysql.new" "$dir/mysql"
	fi

	say "Starting MySQL on 127.0.0.1:$port"
	echo 'CREATE DATABASE IF NOT EXISTS leaderboard;' >"$scratch_dir/init.sql"
	# No replica reads the binary log, so an hour of it is plenty. Several
	# instances of the service may each hold a full pool of connections.
	start "$log" mysqld "${common[@]}" "${flavour[@]}" \
		--datadir="$dir/mysql" --socket=mysqld.sock --pid-file=mysqld.pid \
		--bind-address=127.0.0.1 --port="$port" --init-file="$scratch_dir/init.sql" \
		--innodb-buffer-pool-size="$BUFFER_POOL" --innodb-flush-log-at-trx-commit=1 --max-connections=500 \
		--log-bin=binlog --sync-binlog=1 --binlog-expire-logs-seconds=3600
	await "$log" grep -q 'ready for connections' "$log"
	export LEADERBOARD_MYSQL="root@tcp(127.0.0.1:$port)/leaderboard"
}

# start_redis DIR PORT logs to DIR, and exports LEADERBOARD_REDIS. It is only a
# cache, so it saves nothing.
start_redis() {
	local dir=$1 port=$2 log=$1/redis.log
	say "Starting Redis on 127.0.0.1:$port"
	start "$log" redis-server --bind 127.0.0.1 --port "$port" --dir "$dir" --save ''
	await "$log" grep -q 'Ready to accept connections' "$log"
	export LEADERBOARD_REDIS=redis://127.0.0.1:$port
}

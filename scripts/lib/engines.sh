# shellcheck shell=bash
# Installs the engines of the test matrix under .local/, where they hide none of
# the user's programs. Sourced after tools.sh.

engines_dir=$PWD/.local/engines
vitess_version=v0.24.4

# use_debian_servers puts MariaDB 10.11 and Redis 7.0 first on PATH. They are
# Debian 12's packages, unpacked and not installed.
use_debian_servers() {
	local root=$engines_dir/debian package
	if [[ ! -d $root ]]; then
		have apt-get || die "this engine needs Debian 12; elsewhere, put MariaDB's mysqld on PATH and run 'make test'"
		rm -rf "$root.new"
		mkdir -p "$root.new"
		(cd "$root.new" && apt-get download -qq mariadb-server mariadb-server-core mariadb-client-core \
			redis-server redis-tools libaio1 libatomic1 libjemalloc2 liblzf1 libnuma1 liburing2) ||
			die "the packages could not be downloaded; run 'sudo apt-get update' first"
		for package in "$root.new"/*.deb; do dpkg-deb --extract "$package" "$root.new"; done
		mv "$root.new" "$root"
	fi
	export PATH=$root/usr/sbin:$root/usr/bin:$PATH LD_LIBRARY_PATH=$root/usr/lib/$(uname -m)-linux-gnu
	[[ $(mysqld --no-defaults --version) == *' 10.11.'*MariaDB* && $(redis-server --version) == *v=7.0.* ]] ||
		die "this system's packages are not MariaDB 10.11 and Redis 7.0"
}

# build_vitess builds in a module of its own, to keep Vitess out of go.mod.
build_vitess() (
	say "Building Vitess $vitess_version, which takes some minutes"
	rm -rf "$1" "$1.new"
	mkdir -p "$1.new"
	cd "$1.new" || exit
	go mod init vitess
	go get -tool "vitess.io/vitess/go/cmd/"{vttestserver,vtcombo,mysqlctl,vtgate,vttablet,vtctldclient}"@$vitess_version"
	CGO_ENABLED=0 GOBIN=$PWD/bin go install tool
	cp -R "$(go list -m -f '{{.Dir}}' vitess.io/vitess)/config" .
	chmod -R u+w config
	mv "$1.new" "$1"
)

need_vitess() { [[ -x $engines_dir/vitess-$vitess_version/bin/vtgate ]] || build_vitess "$engines_dir/vitess-$vitess_version"; }

# with_vitess_programs COMMAND... puts Vitess and etcd on PATH, for a test that runs
# each tablet as a process of its own, and so can stop one.
with_vitess_programs() {
	need etcd
	need_vitess
	PATH=$engines_dir/vitess-$vitess_version/bin:$PATH LEADERBOARD_TEST_SHARDS=required "$@"
}

# with_vitess COMMAND... serves the keyspaces k1 to k4 on loopback, each with two
# shards and our VSchema, and gives the command LEADERBOARD_TEST_VITESS. A
# transaction that touches both shards fails.
with_vitess() (
	root=$engines_dir/vitess-$vitess_version as_user=(env) vitess_pid=
	need_vitess
	port=$(go run ./scripts/measure port) dir=$(mktemp -d) deadline=$((SECONDS + 600))
	trap stop_vitess EXIT
	for keyspace in k1 k2 k3 k4; do
		mkdir -p "$dir/schema/$keyspace"
		cp migrations/vschema.json "$dir/schema/$keyspace"
	done
	# vttestserver lets a tablet have 4 transactions at once, where Vitess's default
	# is 20, and has no flag for that. So it is given a vtcombo that adds one. That
	# also turns schema tracking off, to show that no query needs it.
	mkdir -p "$dir/root/bin"
	ln -s "$root/config" "$dir/root"
	ln -s "$root/bin/mysqlctl" "$dir/root/bin"
	printf '#!/bin/sh\nexec "%s" "$@" --queryserver-config-transaction-cap 20 --schema-change-signal=false\n' \
		"$root/bin/vtcombo" >"$dir/root/bin/vtcombo"
	chmod +x "$dir/root/bin/vtcombo"
	printf '[mysqld]\nbind-address = 127.0.0.1\nloose-mysqlx = OFF\n' >"$dir/loopback.cnf"
	if ((EUID == 0)); then # Vitess refuses to run as root.
		chown -hR nobody "$dir"
		as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env)
	fi
	say "Starting Vitess on 127.0.0.1:$((port + 3)), which cannot be interrupted"
	trap '' INT HUP # Until it is up, its mysqld may be running with no file that names it.
	"${as_user[@]}" HOME="$dir" VTROOT="$dir/root" VTDATAROOT="$dir" PATH="$root/bin:$PATH" \
		VT_MYSQL_ROOT="$(dirname "$(dirname "$(command -v mysqld)")")" \
		vttestserver --port "$port" --keyspaces k1,k2,k3,k4 --num-shards 2,2,2,2 --replica-count 1 --rdonly-count 0 \
		--schema-dir "$dir/schema" --transaction-mode SINGLE --extra-my-cnf "$dir/loopback.cnf" \
		--mysql-bind-host 127.0.0.1 --vtcombo-bind-host 127.0.0.1 --grpc-bind-address 127.0.0.1 >"$dir/log" 2>&1 &
	vitess_pid=$!
	trap '' TERM
	until grep -qs 'Local cluster started' "$dir/log"; do
		kill -0 "$vitess_pid" 2>/dev/null && ((SECONDS < deadline)) || die "Vitess did not start: $(tail -n 20 "$dir/log")"
		sleep 0.1
	done
	trap 'exit 130' INT TERM HUP
	LEADERBOARD_TEST_VITESS=127.0.0.1:$((port + 3)) "$@"
)

# stop_vitess also ends the mysqld that Vitess started. That is no child of ours,
# and Vitess leaves it running if it cannot shut it down in time.
stop_vitess() {
	trap '' INT TERM HUP
	pids=$(find "$dir" -name mysql.pid -exec cat {} + 2>/dev/null) || true
	{ kill "$vitess_pid" && wait "$vitess_pid"; } 2>/dev/null || true
	for pid in $pids; do
		kill "$pid" 2>/dev/null || continue
		for _ in {1..600}; do kill -0 "$pid" 2>/dev/null && sleep 0.1 || continue 2; done
		kill -KILL "$pid"
	done
	rm -rf "$dir"
}

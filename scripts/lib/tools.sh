# shellcheck shell=bash
# Finds the programs that a script needs, and installs those that are missing.
# Sourced from the root of the repository.

tools_dir=$PWD/.local/tools go_tools_dir=$PWD/.local/bin

# Last, so that the user's own programs win. Debian keeps mysqld in /usr/sbin,
# which only root has on PATH.
export PATH=$PATH:$tools_dir/bin:$go_tools_dir:/usr/sbin

say() { echo "==> $*" >&2; }

die() {
	echo "error: $*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null; }

# need PROGRAM... returns only when every PROGRAM is on PATH.
need() {
	local program
	for program; do
		provide "$program" || die "$program is not on PATH. $(advice "$program")"
	done
}

# want PROGRAM... is like need, but only warns of a PROGRAM that it cannot install.
want() {
	local program
	for program; do
		provide "$program" || say "Going on without $program. $(advice "$program")"
	done
}

# provide PROGRAM installs it if it is missing, and succeeds if it is then on PATH.
provide() {
	have "$1" || install_from_conda "$1" || install_from_apt "$1" || install_from_go "$1" || true
	have "$1"
}

install_from_conda() {
	local package conda action=create
	case $1 in
	mysqld) package=mysql-server=8.4 ;;
	mysql | mysqldump) package=mysql-client=8.4 ;;
	golangci-lint) package=golangci-lint=2.12 ;;
	redis-server | k6 | docker-compose | etcd) package=$1 ;;
	*) return 1 ;;
	esac
	conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
	[[ ! -d $tools_dir/conda-meta ]] || action=install

	say "Installing $package from conda-forge into $tools_dir"
	"$conda" "$action" --yes --quiet --prefix "$tools_dir" --override-channels --channel conda-forge "$package"
}

install_from_apt() {
	local packages as_root=(env)
	case $1 in
	mysqld) packages=(mariadb-server) ;;
	redis-server | wrk | curl | chromium | zip | kcat) packages=("$1") ;;
	*) return 1 ;;
	esac
	have apt-get || return 1
	if ((EUID != 0)); then
		# sudo can ask for a password only on a terminal.
		have sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; } || return 1
		as_root=(sudo env)
	fi

	say "Installing ${packages[*]} with apt-get"
	"${as_root[@]}" apt-get update -qq || return 1
	# From MariaDB 11 on, the name mysqld is in a package of its own.
	if [[ $1 == mysqld && -n $(apt-cache search --names-only '^mariadb-server-compat$') ]]; then
		packages+=(mariadb-server-compat)
	fi
	"${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}"
}

install_from_go() {
	[[ $1 == aws-lambda-rie ]] || return 1
	say "Building AWS's Lambda emulator into $go_tools_dir"
	GOBIN=$go_tools_dir GOFLAGS='' go install github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@v0.0.0-20261030222936-bef5c4ba774d
}

advice() {
	local conda="or install micromamba and run this again"
	case $1 in
	mysqld) echo "Run 'sudo apt-get install mariadb-server' or 'brew install mysql@8.4 && brew link --force mysql@8.4', $conda." ;;
	redis-server) echo "Run 'sudo apt-get install redis-server' or 'brew install redis', $conda." ;;
	chromium) echo "Run 'sudo apt-get install chromium', or link Chrome onto PATH under that name." ;;
	wrk | curl | zip | kcat) echo "Run 'sudo apt-get install $1' or 'brew install $1'." ;;
	*) echo "Install it ('brew install $1' on macOS), $conda." ;;
	esac
}

# race_flags are GOFLAGS for the race detector. It leaves out SQLite, which is
# megabytes of translated C that it would make many times slower to build and run.
# Leaving out a package that uses generics would make it report races falsely.
# The rest of that translated C is only spared the checks of unsafe pointers.
# shellcheck disable=SC2034 # used by those who source this file
race_flags="-race -gcflags=modernc.org/...=-d=checkptr=0 -gcflags=modernc.org/sqlite/lib=-race=false"

# want_axe fetches axe-core for the tests of the pages, which say so if they have to go without.
want_axe() {
	export LEADERBOARD_TEST_AXE=$PWD/.local/axe/node_modules/axe-core/axe.min.js
	[[ ! -f $LEADERBOARD_TEST_AXE ]] && have npm || return 0
	say "Installing axe-core into .local/axe"
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix .local/axe axe-core@4.10 || true
}

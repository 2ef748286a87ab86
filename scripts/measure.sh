#!/usr/bin/env bash
# Installs the programs that a command of scripts/measure needs, and runs it.
# scripts/measure/README.md has the variables.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

need mysqld redis-server
case $1 in
run) want mysql redis-cli k6 ;; # for the README's "See it happen"
figures) need k6 wrk ;;
bench | partitions | scoreboard) need wrk ;;
compare) need k6 ;;
lambda) need aws-lambda-rie ;;
depth) need redis-cli ;;
drills) need wrk mysql mysqldump redis-cli ;;
load) if [[ ${DRIVER:-} == wrk ]]; then need k6 wrk; else need k6; fi ;;
scale) need wrk redis-cli ;;
esac

# Some systems allow a process fewer files than wrk opens connections.
[[ $(ulimit -Sn) == unlimited ]] || (($(ulimit -Sn) >= 4096)) || ulimit -Sn 4096

export K6_NO_USAGE_REPORT=true
say "Building bin/measure, which starts and stops the servers"
go build -o bin/ ./scripts/measure
exec bin/measure "$1"

# shellcheck shell=bash
# Runs wrk with the scripts of scripts/wrk. Sourced after measure.sh.

: "${THREADS:=1}" "${READ_CONNECTIONS:=32}"

export LUA_PATH='scripts/wrk/?.lua'

# Some systems allow a process fewer files than wrk opens connections.
[[ $(ulimit -Sn) == unlimited ]] || (($(ulimit -Sn) >= 4096)) || ulimit -Sn 4096

# drive OPERATION SCRIPT CONNECTIONS URL adds one line to samples.jsonl, or to
# the file that the caller names in samples.
drive() {
	say "  $1"
	OPERATION=$1 CONNECTIONS=$3 SAMPLES=${samples:-$out/samples.jsonl} USERS=$USERS RUN_ID=$(date +%s)-$RANDOM \
		wrk --threads "$THREADS" --connections "$3" --duration "$DURATION" --timeout 60s \
		--script "scripts/wrk/$2.lua" "$4" >>"$out/wrk.log" ||
		die "$1 had failed requests, or none at all; see $out/wrk.log and the service's log beside it"
	settle
}

# shellcheck shell=bash disable=SC2034 # The variables are for those who source this file.
# What the scripts that record and check a release share. Sourced after tools.sh.

releases_dir=cmd/leaderboard/testdata/releases
apidiff=$PWD/bin/apidiff

# build_apidiff builds the version that scripts/apidiff pins. That is a module of
# its own, so that users of ours do not inherit the tool's dependencies.
build_apidiff() { go build -C scripts/apidiff -o "$apidiff" golang.org/x/exp/cmd/apidiff; }

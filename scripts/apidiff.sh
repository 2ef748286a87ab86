#!/usr/bin/env bash
# Fails if a program that was written against a recorded release would no longer
# compile, or would see another value in a constant.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

go build -C scripts/apidiff -o "$PWD/bin/apicheck" .
module=$(go list -m)
for release in cmd/leaderboard/testdata/releases/*; do
	[[ -f $release/exports.apidiff ]] || die "$release/exports.apidiff is missing, so there is nothing to compare with"
	breaks=$(bin/apicheck "$release/exports.apidiff" "$module")
	[[ -z $breaks ]] || die "exported names of release ${release##*/} are broken:"$'\n'"$breaks"
	say "The exported names of release ${release##*/} still work"
done

#!/usr/bin/env bash
# Fails if a program that was written against a recorded release would no longer
# compile, or would see another value in a constant.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/releases.sh

build_apidiff
module=$(go list -m)
for release in "$releases_dir"/*; do
	[[ -f $release/exports.apidiff ]] || die "$release/exports.apidiff is missing, so there is nothing to compare with"
	# apidiff exits 0 whether or not it finds a break, so its output decides.
	# It also lists a program of scripts/ that is gone, though nobody could import that.
	breaks=$("$apidiff" -m -incompatible "$release/exports.apidiff" "$module" | sed "\\|^- package $module/scripts/.*: removed\$|d")
	[[ -z $breaks ]] || die "exported names of release ${release##*/} are broken:"$'\n'"$breaks"
	say "The exported names of release ${release##*/} still work"
done

#!/usr/bin/env bash
# Records what a release promises, in a new folder that every later commit is
# checked against: a database that the release wrote, and the replies that it
# gave. Commit that folder.
#
#   RELEASE  the tag or commit, which also names the folder
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

[[ ${RELEASE:-} =~ ^[A-Za-z0-9][A-Za-z0-9._+-]*$ ]] || die "name a tag or a commit, as in: make record-release RELEASE=v1.2.0"
git cat-file -e "$RELEASE^{commit}" || die "$RELEASE is not in this clone; if that is shallow, run 'git fetch --unshallow --tags'"
[[ ! -e cmd/leaderboard/testdata/releases/$RELEASE ]] || die "cmd/leaderboard/testdata/releases/$RELEASE exists, and a record is never rewritten"
need mysqld mysqldump

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/source" "$stage/record"
git archive "$RELEASE" | tar -x -C "$stage/source"
cp cmd/leaderboard/upgrade_*test.go "$stage/source/cmd/leaderboard"
(
	cd "$stage/source"
	say "Recording the data and replies of $RELEASE"
	LEADERBOARD_TEST_SERVERS=required go test -vet=off -count=1 -run '^TestRecordRelease$' ./cmd/leaderboard -record-into "$stage/record"
)

# Last, so that a failure leaves no partial record.
mkdir -p "cmd/leaderboard/testdata/releases"
mv "$stage/record" "cmd/leaderboard/testdata/releases/$RELEASE"
say "Commit cmd/leaderboard/testdata/releases/$RELEASE"

#!/usr/bin/env bash
# Builds one archive for each system in dist/, and their checksums. An archive
# holds the program, which needs no other file, the manual and the k6 scripts.
# One more zip is the Lambda function.
#
#   VERSION  what `leaderboard version` prints (make sets it from git)
#   TARGETS  GOOS/GOARCH pairs (Linux and macOS on amd64 and arm64, Windows on amd64),
#            and lambda/GOARCH (arm64)
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

: "${VERSION:=dev}" "${TARGETS:=linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 lambda/arm64}"
[[ $VERSION =~ ^[A-Za-z0-9._+-]+$ ]] || die "VERSION goes into file names, so it cannot be '$VERSION'"
[[ $TARGETS != *windows/* && $TARGETS != *lambda/* ]] || need zip

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/dist"
manual=$stage/manual

# GNU tar and BSD tar differ in how they leave out the builder's account.
if [[ $(tar --version) == *GNU* ]]; then
	anonymous=(--owner=0 --group=0 --numeric-owner)
else
	anonymous=(--uid 0 --gid 0 --numeric-owner --no-xattrs)
fi

# links PAGE lists the files that a Markdown page links to, as it names them.
links() { { grep -oE '\]\([^):#]+[)#]' "$1" || true; } | sed -E 's/^..(.*).$/\1/' | sort -u; }

# unlink_source PAGE turns each link to a file that is only in the source into that file's path.
unlink_source() {
	local link target path
	for link in $(links "$1"); do
		target=$(dirname "$1")/$link
		[[ -e $target && ! -e $manual/$target ]] || continue
		path=$(cd "$(dirname "$target")" && pwd)/$(basename "$target")
		path=${path#"$PWD"/}
		# A link whose text is the path already needs no second copy of it.
		sed -E -i.old -e "s|\[\`?$path\`?\]\($link(#[^)]*)?\)|\`$path\`|g" \
			-e "s|\[([^]]*)\]\($link(#[^)]*)?\)|\1 (\`$path\` in the source)|g" "$manual/$1"
		rm "$manual/$1.old"
	done
}

# stage_manual gathers all that goes beside the program, and fails if a link in it is dead.
stage_manual() {
	local page link
	mkdir "$manual"
	tar -cf - README.md CHANGELOG.md docs k6 scripts/measure/README.md cmd/lambda/template.yaml migrations/vschema.json |
		tar -xf - -C "$manual"
	for page in $(cd "$manual" && find . -name '*.md'); do
		unlink_source "$page"
		for link in $(links "$manual/$page"); do
			[[ -e $manual/$(dirname "$page")/$link ]] || die "$page links to $link, which is not in the archive"
		done
	done
}

# package_lambda GOARCH leaves the version out of the name, which the SAM template has.
package_lambda() {
	say "Building leaderboard_lambda_$1"
	CGO_ENABLED=0 GOOS=linux GOARCH=$1 go build -trimpath -tags lambda.norpc -ldflags "-s -w" -o "$stage/bootstrap" ./cmd/lambda
	(cd "$stage" && zip -qX "dist/leaderboard_lambda_$1.zip" bootstrap)
}

# package GOOS GOARCH
package() {
	if [[ $1 == lambda ]]; then
		package_lambda "$2"
		return
	fi
	local name=leaderboard_${VERSION}_$1_$2
	say "Building $name"
	CGO_ENABLED=0 GOOS=$1 GOARCH=$2 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o "$stage/$name/" ./cmd/leaderboard
	cp -R "$manual/." "$stage/$name/"
	if [[ $1 == windows ]]; then
		(cd "$stage" && zip -qrX "dist/$name.zip" "$name")
	else
		COPYFILE_DISABLE=1 tar "${anonymous[@]}" -czf "$stage/dist/$name.tar.gz" -C "$stage" "$name"
	fi
}

sha256() { if have sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

stage_manual
for target in ${TARGETS//,/ }; do package "${target%/*}" "${target#*/}"; done
(cd "$stage/dist" && sha256 leaderboard_* >SHA256SUMS)

# Last, so that a failed build leaves no partial release.
rm -rf dist
mv "$stage/dist" dist
cat dist/SHA256SUMS

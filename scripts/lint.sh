#!/usr/bin/env bash
# Runs the linters and format checks of .golangci.yml.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

need golangci-lint
exec golangci-lint run "$@"

#!/usr/bin/env bash
# Runs k6/load.js, which names its own variables, on a freshly seeded contest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
source scripts/lib/servers.sh
source scripts/lib/measure.sh

need k6
prepare load
start_service service

k6 run --quiet --address '' k6/load.js -e BASE_URL="$base_url" -e CONTEST="$contest" | tee "$out/summary.txt"

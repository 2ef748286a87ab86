// Measure runs the benchmarks and drills of the Makefile, each on a MySQL and a
// Redis of its own. It works in the root of the repository, and takes its
// settings from the environment. README.md has the method and the variables.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

var commands = map[string]func(){
	// These are the make targets of the same names.
	"bench":      bench,
	"compare":    compare,
	"consume":    consume,
	"depth":      depth,
	"drills":     runDrills,
	"figures":    figures,
	"lambda":     measureLambda,
	"load":       load,
	"partitions": partitions,
	"run":        serve,
	"scale":      scale,
	"scoreboard": scoreboard,
	"search":     search,
	"trim":       trim,
	"upkeep":     upkeep,
	"watchers":   watchers,

	// `make bench` starts this as the bare server that it compares the service with.
	"floor": serveFloor,
	// scripts/lib/engines.sh asks this for a port for Vitess.
	"port": func() { fmt.Println(must(servers.FreePort())) },
}

func main() {
	known := len(os.Args) > 1 && commands[os.Args[1]] != nil
	require(known, "name one of these commands: %v", slices.Sorted(maps.Keys(commands)))
	go exitOnSignal()
	commands[os.Args[1]]()
	exit(0, "")
}

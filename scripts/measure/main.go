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
	"lambda":     measureLambda,
	"depth":      depth,
	"drills":     runDrills,
	"load":       load,
	"partitions": partitions,
	"run":        serve,
	"scale":      scale,
	"scoreboard": scoreboard,
	"search":     search,
	"upkeep":     upkeep,
	"watchers":   watchers,

	// The bench starts the first, and scripts/matrix.sh asks the second.
	"floor": serveFloor,
	"port":  func() { fmt.Println(must(servers.FreePort())) },
}

func main() {
	known := len(os.Args) > 1 && commands[os.Args[1]] != nil
	require(known, "name one of these commands: %v", slices.Sorted(maps.Keys(commands)))
	go exitOnSignal()
	commands[os.Args[1]]()
	exit(0, "")
}

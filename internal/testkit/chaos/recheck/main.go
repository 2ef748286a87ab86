// Recheck checks a history that a failed fault run saved. It needs no server,
// and exits with status 1 if the history breaks a promise.
package main

import (
	"fmt"
	"os"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/chaos"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/testkit/chaos/recheck FILE")
		os.Exit(2)
	}
	if err := chaos.Recheck(os.Stdout, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("The history breaks no promise.")
}

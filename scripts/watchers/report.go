package main

import (
	"fmt"
	"slices"
)

func printRounds(rounds []round) {
	fmt.Println("| Watchers | Writes/s | MySQL queries/s | Delay p50 | p99 | Longest | Missed the last change |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|--:|")
	for _, r := range rounds {
		slices.Sort(r.delays)
		percentile := func(p int) string {
			if len(r.delays) == 0 {
				return "–"
			}
			return fmt.Sprint(r.delays[(len(r.delays)-1)*p/100].Milliseconds(), " ms")
		}
		fmt.Printf("| %d | %.1f | %.0f | %s | %s | %s | %d |\n",
			r.watchers, r.writesPerSecond, r.queriesPerSecond, percentile(50), percentile(99), percentile(100), r.missed)
	}
}

func printFootprints(before, during, after footprint) {
	const mebibyte = 1 << 20
	fmt.Println("\n| The service | Watchers | Goroutines | Heap | Stacks | Resident |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	row := func(when string, f footprint) {
		fmt.Printf("| %s | %.0f | %.0f | %.1f MiB | %.1f MiB | %.0f MiB |\n",
			when, f.watchers, f.goroutines, f.heapBytes/mebibyte, f.stackBytes/mebibyte, f.residentBytes/mebibyte)
	}
	row("Before", before)
	row("During", during)
	row("After", after)
}

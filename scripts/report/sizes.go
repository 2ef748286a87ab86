package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A series is one operation at every size of board, smallest first.
type series []result

// timed reports whether the series had one connection, so that its latencies
// hold no time spent queueing.
func (s series) timed() bool { return s[0].samples[0].Connections == 1 }

func seriesOf(results []result) []series {
	var all []series
	for _, r := range results {
		i := slices.IndexFunc(all, func(s series) bool { return s[0].operation == r.operation })
		if i < 0 {
			i, all = len(all), append(all, nil)
		}
		all[i] = append(all[i], r)
	}
	for _, s := range all {
		slices.SortFunc(s, func(a, b result) int { return cmp.Compare(a.users, b.users) })
	}
	return all
}

// sizeTables gives the latencies of the timed series and the rates of the others.
func sizeTables(results []result) string {
	var latencies, rates strings.Builder
	for _, s := range seriesOf(results) {
		if s.timed() {
			writeSizeRows(&latencies, s, func(s sample) float64 { return s.P50Millis })
		} else {
			writeSizeRows(&rates, s, sample.rate)
		}
	}
	const header = "| Operation | Users | Connections | %s | Lowest to highest run | Ratio to smallest size | Requests |\n" +
		"|---|--:|--:|--:|--:|--:|--:|\n"
	return fmt.Sprintf(header+"%s\n"+header+"%s\nLatencies and rates are medians of %d run(s), and ratios of the ratios within each round; requests are summed.\n",
		"Median latency (ms)", latencies.String(), "Requests/s", rates.String(), len(results[0].samples))
}

func writeSizeRows(b *strings.Builder, s series, figure func(sample) float64) {
	for _, r := range s {
		var requests int
		for _, run := range r.samples {
			requests += run.Requests
		}
		runs := r.sorted(figure)
		fmt.Fprintf(b, "| `%s` | %s | %d | %s | %s to %s | %s | %s |\n",
			r.operation, whole(float64(r.users)), r.samples[0].Connections, number(r.median(figure)),
			number(runs[0]), number(runs[len(runs)-1]), number(r.ratioTo(s[0], figure)), whole(float64(requests)))
	}
}

package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Header returns the first two lines of a table, for headings separated by " | ".
func Header(headings string) string {
	return fmt.Sprintf("| %s |\n|---|%s", headings, strings.Repeat("--:|", strings.Count(headings, " | ")))
}

// Table gives a row for each operation, with its share of the floor if that was measured.
func (all Samples) Table() string {
	floor, shareHeading := all.Of(Floor), ""
	if len(floor) > 0 {
		shareHeading = "Share of floor | "
	}
	text := Header("Operation | Connections | Requests/s | Slowest to fastest run | " + shareHeading + "p50 (ms) | p95 (ms) | p99 (ms) | Errors")
	for _, runs := range all.byOperation() {
		text += fmt.Sprintf("\n| `%s` | %d | %s | ", runs[0].Operation, runs[0].Connections, runs.spread(Sample.Rate))
		if len(floor) > 0 {
			text += number(runs.ratiosTo(floor, Sample.Rate).median()) + " | "
		}
		p95, p99 := runs.Median(func(s Sample) float64 { return s.P95 }), runs.Median(func(s Sample) float64 { return s.P99 })
		// Errors are summed, because a median would hide one bad run.
		text += fmt.Sprintf("%s | %s | %s | %d |", number(runs.Median(p50)), number(p95), number(p99), runs.sum(func(s Sample) int { return s.Errors }))
	}
	return text + fmt.Sprintf("\n\nRates and latencies are medians of %d run(s); errors are summed.\n", len(all.byOperation()[0]))
}

// Ratio gives a line that compares two operations, or nothing unless both were measured.
func (all Samples) Ratio(subject, baseline string) string {
	a, b := all.Of(subject), all.Of(baseline)
	if len(a) == 0 || len(b) == 0 {
		return ""
	}
	return fmt.Sprintf("- `%s` runs at %s × the rate of `%s`.\n", subject, number(a.Median(Sample.Rate)/b.Median(Sample.Rate)), baseline)
}

// BaseTable compares the two builds at each operation that both ran.
func (all Samples) BaseTable() string {
	text := Header("Operation | Base (a second) | Current | Current ÷ base | Lowest to highest round")
	for _, runs := range all.byOperation() {
		base, current := runs.Where(func(s Sample) bool { return s.Base }), runs.Where(func(s Sample) bool { return !s.Base })
		if len(base) > 0 {
			text += fmt.Sprintf("\n| `%s` | %s | %s | %s |", runs[0].Operation,
				number(base.Median(Sample.Rate)), number(current.Median(Sample.Rate)), current.ratiosTo(base, Sample.Rate))
		}
	}
	return text + "\n\nA ratio is the median of the ratios within each round, and above 1 the current build is faster. If its range includes 1, the run shows no difference."
}

// SizeTables compares each size of board with the smallest: by latency where an
// operation had one connection, and otherwise by rate.
func (all Samples) SizeTables() string {
	const headings = "Operation | Users | Connections | %s | Lowest to highest run | Ratio to smallest size | Requests"
	latencies, rates := Header(fmt.Sprintf(headings, "Median latency (ms)")), Header(fmt.Sprintf(headings, "Requests/s"))
	for _, operation := range all.byOperation() {
		table, figure := &rates, Sample.Rate
		if operation.isTimed() {
			table, figure = &latencies, p50
		}
		sizes := operation.bySize()
		for _, runs := range sizes {
			*table += fmt.Sprintf("\n| `%s` | %s | %d | %s | %s | %s |", runs[0].Operation, whole(float64(runs[0].Users)), runs[0].Connections,
				runs.spread(figure), number(runs.ratiosTo(sizes[0], figure).median()), whole(float64(runs.sum(func(s Sample) int { return s.Requests }))))
		}
	}
	return fmt.Sprintf("%s\n\n%s\n\nLatencies and rates are medians of %d run(s), and ratios of the ratios within each round; requests are summed.\n",
		latencies, rates, len(all.byOperation()[0].bySize()[0]))
}

// number formats x to three significant digits, or whole if it has more.
func number(x float64) string {
	if 0 < x && x < 100 {
		return strconv.FormatFloat(x, 'f', 2-int(math.Floor(math.Log10(x))), 64)
	}
	return whole(x)
}

// whole formats x without decimals, with commas between thousands.
func whole(x float64) string {
	digits := strconv.FormatFloat(x, 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

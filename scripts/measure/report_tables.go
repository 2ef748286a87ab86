package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// tableHeader returns the first two lines of a table, for headings separated by " | ".
func tableHeader(headings string) string {
	return fmt.Sprintf("| %s |\n|---|%s", headings, strings.Repeat("--:|", strings.Count(headings, " | ")))
}

// table gives a row for each operation, with its share of the floor if that was measured.
func (all sampleSet) table() string {
	floor, shareHeading := all.of(floorName), ""
	if len(floor) > 0 {
		shareHeading = "Share of floor | "
	}
	text := tableHeader("Operation | Connections | Requests/s | Slowest to fastest run | " + shareHeading +
		"p50 (ms) | p95 (ms) | p99 (ms) | Errors")
	for _, runs := range all.byOperation() {
		text += fmt.Sprintf("\n| `%s` | %d | %s | ", runs[0].Operation, runs[0].Connections, runs.spread(sample.rate))
		if len(floor) > 0 {
			text += number(runs.ratiosTo(floor, sample.rate).median()) + " | "
		}
		// Errors are summed, because a median would hide one bad run.
		failed := runs.sum(func(s sample) int { return s.Errors })
		text += fmt.Sprintf("%s | %s | %s | %d |",
			number(runs.median(p50)), number(runs.median(p95)), number(runs.median(p99)), failed)
	}
	rounds := len(all.byOperation()[0])
	return text + fmt.Sprintf("\n\nRates and latencies are medians of %d run(s); errors are summed.\n", rounds)
}

// speedCells gives three cells of a table: the medians of the rate, of p50 and of p99.
func (all sampleSet) speedCells() string {
	return number(all.median(sample.rate)) + " | " + number(all.median(p50)) + " | " + number(all.median(p99))
}

// ratio gives a line that compares two operations, or nothing unless both were measured.
func (all sampleSet) ratio(subject, baseline string) string {
	a, b := all.of(subject), all.of(baseline)
	if len(a) == 0 || len(b) == 0 {
		return ""
	}
	times := a.median(sample.rate) / b.median(sample.rate)
	return fmt.Sprintf("- `%s` runs at %s × the rate of `%s`.\n", subject, number(times), baseline)
}

// baseTable compares the two builds at each operation that both ran.
func (all sampleSet) baseTable() string {
	text := tableHeader("Operation | Base (a second) | Current | Current ÷ base | Lowest to highest round")
	for _, runs := range all.byOperation() {
		base := runs.where(func(s sample) bool { return s.Base })
		current := runs.where(func(s sample) bool { return !s.Base })
		if len(base) > 0 {
			text += fmt.Sprintf("\n| `%s` | %s | %s | %s |", runs[0].Operation,
				number(base.median(sample.rate)), number(current.median(sample.rate)),
				current.ratiosTo(base, sample.rate))
		}
	}
	return text + "\n\nA ratio is the median of the ratios within each round, " +
		"and above 1 the current build is faster. If its range includes 1, the run shows no difference."
}

// sizeTables compares each size of board with the smallest: by latency where an
// operation had one connection, and otherwise by rate.
func (all sampleSet) sizeTables() string {
	const headings = "Operation | Users | Connections | %s | Lowest to highest run | Ratio to smallest size | Requests"
	latencies := tableHeader(fmt.Sprintf(headings, "Median latency (ms)"))
	rates := tableHeader(fmt.Sprintf(headings, "Requests/s"))
	for _, operation := range all.byOperation() {
		table, figure := &rates, sample.rate
		if operation.isTimed() {
			table, figure = &latencies, p50
		}
		sizes := operation.bySize()
		for _, runs := range sizes {
			requests := runs.sum(func(s sample) int { return s.Requests })
			*table += fmt.Sprintf("\n| `%s` | %s | %d | %s | %s | %s |",
				runs[0].Operation, whole(float64(runs[0].Users)), runs[0].Connections,
				runs.spread(figure), number(runs.ratiosTo(sizes[0], figure).median()), whole(float64(requests)))
		}
	}
	return fmt.Sprintf("%s\n\n%s\n\nLatencies and rates are medians of %d run(s). "+
		"A ratio is the median of the ratios within each round, and requests are summed.\n",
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

package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// floorOperation is the bare handler of scripts/floor.
const floorOperation = "floor"

type column struct {
	heading string
	cell    func(result) string
}

func table(results []result) string {
	columns := columnsFor(results)
	var b strings.Builder
	b.WriteString("| Operation |")
	for _, c := range columns {
		fmt.Fprintf(&b, " %s |", c.heading)
	}
	fmt.Fprintf(&b, "\n|---|%s\n", strings.Repeat("--:|", len(columns)))
	for _, r := range results {
		fmt.Fprintf(&b, "| `%s` |", r.operation)
		for _, c := range columns {
			fmt.Fprintf(&b, " %s |", c.cell(r))
		}
		b.WriteString("\n")
	}
	fmt.Fprintf(&b, "\nRates and latencies are medians of %d run(s); errors are summed.\n", len(results[0].samples))
	return b.String()
}

func columnsFor(results []result) []column {
	columns := []column{
		{"Connections", func(r result) string { return strconv.Itoa(r.samples[0].Connections) }},
		{"Requests/s", func(r result) string { return number(r.rate()) }},
		{"Slowest to fastest run", func(r result) string {
			rates := r.sorted(sample.rate)
			return number(rates[0]) + " to " + number(rates[len(rates)-1])
		}},
	}
	if floor := indexOf(results, floorOperation); floor >= 0 {
		columns = append(columns, column{"Share of floor", func(r result) string {
			return number(r.ratioTo(results[floor], sample.rate))
		}})
	}
	return append(columns,
		latencyColumn("p50", func(s sample) float64 { return s.P50Millis }),
		latencyColumn("p95", func(s sample) float64 { return s.P95Millis }),
		latencyColumn("p99", func(s sample) float64 { return s.P99Millis }),
		column{"Errors", func(r result) string { return strconv.Itoa(r.errors()) }},
	)
}

func latencyColumn(name string, millis func(sample) float64) column {
	return column{name + " (ms)", func(r result) string { return number(r.median(millis)) }}
}

// ratioList compares the rates of each pair "a/b" of which both were measured.
func ratioList(results []result, pairs []string) string {
	var b strings.Builder
	for _, pair := range pairs {
		subject, baseline, _ := strings.Cut(pair, "/")
		if i, j := indexOf(results, subject), indexOf(results, baseline); i >= 0 && j >= 0 {
			fmt.Fprintf(&b, "- `%s` runs at %s × the rate of `%s`.\n", subject, number(results[i].rate()/results[j].rate()), baseline)
		}
	}
	return b.String()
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

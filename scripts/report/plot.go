package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The layout, in pixels.
const (
	plotHeight = 400
	plotLeft   = 90
	plotRight  = 660
	plotTop    = 84
	plotBottom = 340
	// plotInset keeps the first and last points, and their labels, off the edges.
	plotInset = 40
)

const plotStyle = `<style>
  .grid { stroke: #d1d9e0 } polyline { fill: none; stroke-width: 2 }
  .first { stroke: #0969da } .other { stroke: #818b98 }
  @media (prefers-color-scheme: dark) { .grid { stroke: #3d444d } .first { stroke: #4493f8 } }
</style>
`

// A logAxis maps the values low to high onto the pixels from to to.
type logAxis struct{ low, high, from, to float64 }

func (a logAxis) at(value float64) float64 {
	if a.low == a.high {
		return (a.from + a.to) / 2
	}
	return a.from + (a.to-a.from)*math.Log(value/a.low)/math.Log(a.high/a.low)
}

// plot draws a line of latency against users for each timed series.
func plot(title string, results []result) string {
	lines := slices.DeleteFunc(seriesOf(results), func(s series) bool { return !s.timed() })
	var sizes, latencies []float64
	for _, r := range slices.Concat(lines...) {
		sizes, latencies = append(sizes, float64(r.users)), append(latencies, r.latency())
	}
	slices.Sort(sizes)

	var b strings.Builder
	drawCard(&b, title, "Median latency of one request (lower is better); both axes are logarithmic", plotHeight)
	b.WriteString(plotStyle)
	if len(lines) > 0 {
		x := drawSizeAxis(&b, slices.Compact(sizes))
		y := drawLatencyAxis(&b, latencies)
		for i, s := range lines {
			drawLine(&b, s, i == 0, x, y)
		}
	}
	b.WriteString("</svg>\n")
	return b.String()
}

func drawSizeAxis(b *strings.Builder, sizes []float64) logAxis {
	x := logAxis{sizes[0], sizes[len(sizes)-1], plotLeft + plotInset, plotRight - plotInset}
	for _, size := range sizes {
		fmt.Fprintf(b, `<text class="note" x="%.1f" y="%d" text-anchor="middle">%s</text>`+"\n", x.at(size), plotBottom+margin, whole(size))
	}
	fmt.Fprintf(b, `<text class="note" x="%d" y="%d" text-anchor="middle">Users</text>`+"\n", (plotLeft+plotRight)/2, plotHeight-textBaseline)
	return x
}

// drawLatencyAxis rules a line at each power of ten around the latencies.
func drawLatencyAxis(b *strings.Builder, latencies []float64) logAxis {
	lowest := int(math.Floor(math.Log10(slices.Min(latencies))))
	highest := int(math.Ceil(math.Log10(slices.Max(latencies))))
	y := logAxis{math.Pow10(lowest), math.Pow10(highest), plotBottom, plotTop}
	for power := lowest; power <= highest; power++ {
		millis := math.Pow10(power)
		fmt.Fprintf(b, `<line class="grid" x1="%d" x2="%d" y1="%.1f" y2="%.1[3]f"/>`+"\n", plotLeft, plotRight, y.at(millis))
		fmt.Fprintf(b, `<text class="note" x="%d" y="%.1f" dy="5" text-anchor="end">%s ms</text>`+"\n",
			plotLeft-textGap, y.at(millis), strconv.FormatFloat(millis, 'f', -1, 64))
	}
	return y
}

// drawLine labels the first line from below and the others from above, since
// they are close together on a small board.
func drawLine(b *strings.Builder, s series, first bool, x, y logAxis) {
	stroke, fill, labelShift := "other", "floor", -textGap
	if first {
		stroke, fill, labelShift = "first", "bar", margin
	}
	var points []string
	var left, top float64
	for _, r := range s {
		left, top = x.at(float64(r.users)), y.at(r.latency())
		points = append(points, fmt.Sprintf("%.1f,%.1f", left, top))
		fmt.Fprintf(b, `<circle class="%s" cx="%.1f" cy="%.1f" r="4"/>`+"\n", fill, left, top)
		fmt.Fprintf(b, `<text x="%.1f" y="%.1f" dy="%d" text-anchor="middle">%s ms</text>`+"\n", left, top, labelShift, number(r.latency()))
	}
	fmt.Fprintf(b, `<polyline class="%s" points="%s"/>`+"\n", stroke, strings.Join(points, " "))
	fmt.Fprintf(b, `<text class="rate" x="%d" y="%.1f" dy="5">%s</text>`+"\n", plotRight+textGap, top, html.EscapeString(s[0].operation))
}

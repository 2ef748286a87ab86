package main

import (
	_ "embed" // for the templates
	"math"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

//go:embed charts.svg.tmpl
var chartTemplates string

var charts = template.Must(template.New("").Funcs(template.FuncMap{
	"number": number,
	"add":    func(a, b float64) float64 { return a + b },
}).Parse(chartTemplates))

// The layout, in pixels. The templates have the rest.
const (
	firstBarTop, barPitch, longestBar, shortestBar = 68, 34, 420, 2
	plotLeft, plotRight, plotTop, plotBottom       = 130, 620, 84, 340
)

// A chart is what the templates draw. A bar's X is its length.
type chart struct {
	Title, Note      string
	Height           float64
	Bars             []point
	Lines            [][]point
	Sizes, Latencies []point // the labels of the axes
}

type point struct {
	Label         string
	X, Y          float64
	Rate, Latency float64
}

func (c chart) draw(name string) string {
	var svg strings.Builder
	if err := charts.ExecuteTemplate(&svg, name, c); err != nil {
		panic(err) // Only a mistake in the templates can cause it.
	}
	return svg.String()
}

// barChart draws each operation's rate, on a linear scale from zero.
func (all sampleSet) barChart(title string) string {
	c := chart{Title: title, Note: "Requests a second (longer is better), and median latency"}
	var fastest float64
	for i, runs := range all.byOperation() {
		c.Bars = append(c.Bars, point{
			Label:   runs[0].Operation,
			Y:       float64(firstBarTop + i*barPitch),
			Rate:    runs.median(sample.rate),
			Latency: runs.median(p50),
		})
		fastest = max(fastest, c.Bars[i].Rate)
	}
	for i, bar := range c.Bars {
		c.Bars[i].X = max(shortestBar, math.Floor(longestBar*bar.Rate/fastest))
	}
	c.Height = float64(firstBarTop + len(c.Bars)*barPitch + 10)
	return c.draw("bars")
}

// lineChart draws latency against users for the operations that had one
// connection. There must be at least one.
func (all sampleSet) lineChart(title string) string {
	const note = "Median latency of one request (lower is better); both axes are logarithmic"
	c := chart{Title: title, Note: note, Height: 400}
	timed := all.where(func(s sample) bool { return s.Connections == 1 })
	sizes, latencies := timed.spread(func(s sample) float64 { return float64(s.Users) }), timed.spread(p50)
	lowest, highest := math.Floor(math.Log10(slices.Min(latencies))), math.Ceil(math.Log10(slices.Max(latencies)))
	x := logAxis(slices.Min(sizes), slices.Max(sizes), plotLeft, plotRight)
	y := logAxis(math.Pow(10, lowest), math.Pow(10, highest), plotBottom, plotTop)

	for _, size := range slices.Compact(sizes) {
		c.Sizes = append(c.Sizes, point{Label: whole(size), X: x(size)})
	}
	for power := int(lowest); power <= int(highest); power++ {
		latency := math.Pow10(power)
		c.Latencies = append(c.Latencies, point{Label: strconv.FormatFloat(latency, 'f', -1, 64), Y: y(latency)})
	}
	for _, operation := range timed.byOperation() {
		var line []point
		for _, runs := range operation.bySize() {
			users, latency := float64(runs[0].Users), runs.median(p50)
			line = append(line, point{Label: runs[0].Operation, X: x(users), Y: y(latency), Latency: latency})
		}
		slices.Reverse(line) // The template names a line beside its first point, which is then on the right.
		c.Lines = append(c.Lines, line)
	}
	return c.draw("lines")
}

// logAxis maps the values low to high onto the pixels from to to, rounded to a tenth.
func logAxis(low, high, from, to float64) func(value float64) float64 {
	return func(value float64) float64 {
		if low == high {
			return (from + to) / 2
		}
		return math.Round(10*(from+(to-from)*math.Log(value/low)/math.Log(high/low))) / 10
	}
}

package main

import (
	"fmt"
	"html"
	"strings"
)

// The layout, in pixels.
const (
	chartWidth   = 760
	margin       = 20
	headerHeight = 68
	rowHeight    = 34
	barHeight    = 22
	barsLeft     = 140
	longestBar   = 420
	shortestBar  = 2
	textGap      = 10
	textBaseline = 16
)

// The chart paints its own background, so it stays legible where the theme of
// the page is not the one that the browser reports.
const chartStyle = `<style>
  text { font: 14px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
  .title { font-size: 16px } .title, .rate { font-weight: 600 }
  .card { fill: #ffffff; stroke: #d1d9e0 } .bar { fill: #0969da } .note { fill: #59636e } .floor { fill: #818b98 }
  @media (prefers-color-scheme: dark) {
    text { fill: #f0f6fc }
    .card { fill: #0d1117; stroke: #3d444d } .bar { fill: #4493f8 } .note { fill: #9198a1 }
  }
</style>
`

// chart draws one bar for each operation's rate, on a linear scale from zero.
func chart(title string, results []result) string {
	height := headerHeight + len(results)*rowHeight + margin/2
	var fastest float64
	for _, r := range results {
		fastest = max(fastest, r.rate())
	}

	var b strings.Builder
	drawCard(&b, title, "Requests a second (longer is better), and median latency", height)
	for i, r := range results {
		drawRow(&b, r, headerHeight+i*rowHeight, max(shortestBar, int(longestBar*r.rate()/fastest)))
	}
	b.WriteString("</svg>\n")
	return b.String()
}

// drawCard opens an SVG with the background and the headings that all charts share.
func drawCard(b *strings.Builder, title, note string, height int) {
	title = html.EscapeString(title)
	fmt.Fprintf(b, `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`+"\n", chartWidth, height)
	fmt.Fprintf(b, "<title>%s</title>\n%s", title, chartStyle)
	fmt.Fprintf(b, `<rect class="card" x="0.5" y="0.5" width="%d" height="%d" rx="6"/>`+"\n", chartWidth-1, height-1)
	fmt.Fprintf(b, `<text class="title" x="%d" y="30">%s</text>`+"\n", margin, title)
	fmt.Fprintf(b, `<text class="note" x="%d" y="50">%s</text>`+"\n", margin, note)
}

func drawRow(b *strings.Builder, r result, top, length int) {
	class := "bar"
	if r.operation == floorOperation {
		class = "floor"
	}
	fmt.Fprintf(b, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n",
		barsLeft-textGap, top+textBaseline, html.EscapeString(r.operation))
	fmt.Fprintf(b, `<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="2"/>`+"\n",
		class, barsLeft, top, length, barHeight)
	fmt.Fprintf(b, `<text x="%d" y="%d"><tspan class="rate">%s</tspan><tspan class="note" dx="%d">%s ms</tspan></text>`+"\n",
		barsLeft+length+textGap, top+textBaseline, number(r.rate()), textGap, number(r.latency()))
}

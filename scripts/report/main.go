// Report turns the samples of k6 or wrk, one JSON object a line on standard
// input, into a Markdown table on standard output and an SVG chart.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	title := flag.String("title", "Benchmark", "heading of the report and the chart")
	chartFile := flag.String("chart", "chart.svg", "file to write the chart to, beside the report")
	ratios := flag.String("ratios", "", "pairs of operations to compare, such as index/scan,cache/index")
	bySize := flag.Bool("by-size", false, "compare sizes of board instead of operations")
	flag.Parse()

	results, err := readResults(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	draw, caption := chart, "Requests a second"
	text := table(results) + "\n" + ratioList(results, strings.Split(*ratios, ","))
	if *bySize {
		draw, caption, text = plot, "Latency against users", sizeTables(results)
	}
	if err := os.WriteFile(*chartFile, []byte(draw(*title, results)), 0o644); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("# %s\n\n%s\n![%s](%s)\n", *title, text, caption, filepath.Base(*chartFile))
}

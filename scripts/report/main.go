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
	flag.Parse()

	results, err := readResults(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*chartFile, []byte(chart(*title, results)), 0o644); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("# %s\n\n", *title)
	fmt.Println(table(results))
	fmt.Println(ratioList(results, strings.Split(*ratios, ",")))
	fmt.Printf("![Requests a second](%s)\n", filepath.Base(*chartFile))
}

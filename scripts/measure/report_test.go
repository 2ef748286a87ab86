package main

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"
)

const samples = `
{"operation":"floor","connections":32,"requests":40000,"seconds":2,"p50_ms":1,"p95_ms":2,"p99_ms":3}
{"operation":"index","connections":32,"requests":9000,"seconds":1,"p50_ms":4,"p95_ms":8,"p99_ms":30,"errors":2}
{"operation":"floor","connections":32,"requests":60000,"seconds":2,"p50_ms":1,"p95_ms":2,"p99_ms":3}
{"operation":"index","connections":32,"requests":1000,"seconds":1,"p50_ms":90,"p95_ms":7,"p99_ms":10}
{"operation":"index","connections":32,"requests":2000,"seconds":1,"p50_ms":5,"p95_ms":9,"p99_ms":20}
`

func parseAll(t *testing.T, lines string) (all sampleSet) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		s, err := parseSample(line)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

func TestTableGivesMediansSharesAndAllErrors(t *testing.T) {
	got := parseAll(t, samples).table()
	for _, want := range []string{
		"| `floor` | 32 | 25,000 | 20,000 to 30,000 | 1.00 | 1.00 | 2.00 | 3.00 | 0 |",
		"| `index` | 32 | 2,000 | 1,000 to 9,000 | 0.242 | 5.00 | 8.00 | 20.0 | 2 |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no row %s in:\n%s", want, got)
		}
	}
}

func TestEveryFigureIsOfAKnownMeasurement(t *testing.T) {
	for _, f := range sourceFigures {
		if !slices.Contains(topSources, f.name) {
			t.Errorf("make compare has no source %s", f.name)
		}
	}
	for _, f := range operationFigures {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.name == f.name }) {
			t.Errorf("make bench has no operation %s", f.name)
		}
	}
}

func TestRatiosLeaveOutWhatWasNotMeasured(t *testing.T) {
	all := parseAll(t, samples)
	got := all.ratio("index", "scan") + all.ratio("floor", "index")
	if want := "- `floor` runs at 12.5 × the rate of `index`.\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChartBarsAreInProportion(t *testing.T) {
	var svg struct {
		Rects []struct {
			Width int `xml:"width,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(parseAll(t, samples).barChart("Before & after")), &svg); err != nil {
		t.Fatal(err)
	}
	if bars := svg.Rects[1:]; len(bars) != 2 || bars[0].Width != longestBar || bars[1].Width != longestBar*2000/25000 {
		t.Errorf("got bars %v, want two in the ratio 25 to 2", bars)
	}
}

func TestUnusableSamplesAreRefused(t *testing.T) {
	for _, input := range []string{"", "not JSON", `{"operation":"scan","requests":0,"seconds":1}`} {
		if _, err := parseSample(input); err == nil {
			t.Errorf("%q was accepted", input)
		}
	}
}

func TestBuildsAreComparedWithinARound(t *testing.T) {
	// The builds swap turns in each round, and the machine's speed changes between rounds.
	got := parseAll(t, `
{"operation":"floor","requests":9000,"seconds":1}
{"operation":"write","requests":200,"seconds":1}
{"operation":"write","requests":100,"seconds":1,"base":true}
{"operation":"write","requests":400,"seconds":1,"base":true}
{"operation":"write","requests":600,"seconds":1}
{"operation":"write","requests":900,"seconds":1}
{"operation":"write","requests":1000,"seconds":1,"base":true}
`).baseTable()
	const want = "| `write` | 400 | 600 | 1.50 | 0.900 to 2.00 |"
	if !strings.Contains(got, want) || strings.Contains(got, floorName) {
		t.Errorf("want the row %s and no floor in:\n%s", want, got)
	}
}

func TestLatenciesAreSummarizedInAnyOrder(t *testing.T) {
	var latencies []time.Duration
	for n := range 200 {
		latencies = append(latencies, time.Duration(199-n)*time.Second)
	}
	want := sample{Requests: 200, Seconds: 2, P50: 100_000, P95: 190_000, P99: 198_000, Max: 199_000}
	if got := summarize(latencies, 2*time.Second); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

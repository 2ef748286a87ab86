package main

import (
	"encoding/xml"
	"strings"
	"testing"
)

const samples = `
{"operation":"floor","connections":32,"requests":40000,"seconds":2,"p50_ms":1,"p95_ms":2,"p99_ms":3}
{"operation":"index","connections":32,"requests":9000,"seconds":1,"p50_ms":4,"p95_ms":8,"p99_ms":30,"errors":2}
{"operation":"floor","connections":32,"requests":60000,"seconds":2,"p50_ms":1,"p95_ms":2,"p99_ms":3}
{"operation":"index","connections":32,"requests":1000,"seconds":1,"p50_ms":90,"p95_ms":7,"p99_ms":10}
{"operation":"index","connections":32,"requests":2000,"seconds":1,"p50_ms":5,"p95_ms":9,"p99_ms":20}
`

func sampleResults(t *testing.T) []result {
	t.Helper()
	results, err := readResults(strings.NewReader(samples))
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestTableGivesMediansSharesAndAllErrors(t *testing.T) {
	got := table(sampleResults(t))
	for _, want := range []string{
		"| `floor` | 32 | 25,000 | 20,000 to 30,000 | 1.00 | 1.00 | 2.00 | 3.00 | 0 |",
		"| `index` | 32 | 2,000 | 1,000 to 9,000 | 0.242 | 5.00 | 8.00 | 20.0 | 2 |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no row %s in:\n%s", want, got)
		}
	}
}

func TestRatiosLeaveOutWhatWasNotMeasured(t *testing.T) {
	got := ratioList(sampleResults(t), []string{"index/scan", "floor/index"})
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
	if err := xml.Unmarshal([]byte(chart("Before & after", sampleResults(t))), &svg); err != nil {
		t.Fatal(err)
	}
	if bars := svg.Rects[1:]; len(bars) != 2 || bars[0].Width != longestBar || bars[1].Width != longestBar*2000/25000 {
		t.Errorf("got bars %v, want two in the ratio 25 to 2", bars)
	}
}

func TestUnusableSamplesAreRefused(t *testing.T) {
	for _, input := range []string{"", "not JSON", `{"operation":"scan","requests":0,"seconds":1}`} {
		if _, err := readResults(strings.NewReader(input)); err == nil {
			t.Errorf("%q was accepted", input)
		}
	}
}

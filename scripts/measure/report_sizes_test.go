package main

import (
	"encoding/xml"
	"strings"
	"testing"
)

const sizeSamples = `
{"operation":"count","users":100000,"connections":1,"requests":9,"seconds":1,"p50_ms":100}
{"operation":"count","users":1000,"connections":1,"requests":900,"seconds":1,"p50_ms":1}
{"operation":"count","users":10000,"connections":1,"requests":90,"seconds":1,"p50_ms":10}
{"operation":"page","users":1000,"connections":32,"requests":4000,"seconds":1,"p50_ms":8}
{"operation":"page","users":10000,"connections":32,"requests":3000,"seconds":1,"p50_ms":9}
`

func TestSizesAreComparedWithTheSmallest(t *testing.T) {
	got := parseAll(t, sizeSamples).sizeTables()
	for _, want := range []string{
		"| `count` | 100,000 | 1 | 100 | 100 to 100 | 100 | 9 |",
		"| `page` | 10,000 | 32 | 3,000 | 3,000 to 3,000 | 0.750 | 3,000 |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no row %s in:\n%s", want, got)
		}
	}
}

func TestSizesAreComparedWithinARound(t *testing.T) {
	// The machine slows to a quarter in the middle of the second round.
	runs := func(users int, rates ...int) (all sampleSet) {
		for _, rate := range rates {
			all = append(all, sample{Operation: "rank", Users: users, Connections: 32, Requests: rate, Seconds: 1})
		}
		return all
	}
	got := append(runs(10, 400, 400, 100), runs(1000, 400, 100, 100)...).sizeTables()
	if want := "| `rank` | 1,000 | 32 | 100 | 100 to 400 | 1.00 | 600 |"; !strings.Contains(got, want) {
		t.Errorf("no row %s in:\n%s", want, got)
	}
}

func TestPlotSpacesPowersOfTenEvenly(t *testing.T) {
	var svg struct {
		Points []struct {
			X float64 `xml:"cx,attr"`
			Y float64 `xml:"cy,attr"`
		} `xml:"circle"`
	}
	drawn := parseAll(t, sizeSamples).lineChart("Count & ranges")
	if err := xml.Unmarshal([]byte(drawn), &svg); err != nil || strings.Contains(drawn, "%!") {
		t.Fatalf("malformed (%v):\n%s", err, drawn)
	}
	p := svg.Points
	if len(p) != 3 || p[0].Y != plotTop || p[2].Y != plotBottom ||
		2*p[1].X != p[0].X+p[2].X || 2*p[1].Y != p[0].Y+p[2].Y {
		t.Errorf("got points %v, want three evenly spaced from top to bottom", p)
	}
}

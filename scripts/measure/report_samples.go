package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Floor is the operation whose rate the others are given as shares of.
const Floor = "floor"

// A Sample is one run of one operation. k6/turns.js and wrk/result.lua write it
// as JSON. Its latencies are in milliseconds.
type Sample struct {
	Operation   string  `json:"operation"`
	Base        bool    `json:"base,omitempty"` // it is of the build that the current one is compared with
	Users       int     `json:"users"`
	Connections int     `json:"connections"`
	Requests    int     `json:"requests"`
	Seconds     float64 `json:"seconds"`
	Errors      int     `json:"errors"`
	P50         float64 `json:"p50_ms"`
	P95         float64 `json:"p95_ms"`
	P99         float64 `json:"p99_ms"`
	Max         float64 `json:"max_ms"`

	// Only a load that is paced, or that may be refused, has these.
	Late       int `json:"late,omitempty"`
	Unanswered int `json:"unanswered,omitempty"`
	Refused    int `json:"refused,omitempty"`
	Points     int `json:"points,omitempty"` // the sum of the scores that were sent
}

// Parse reads one sample from JSON.
func Parse(text string) (s Sample, err error) {
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return s, fmt.Errorf("read a sample: %w", err)
	}
	if s.Requests <= 0 || s.Seconds <= 0 {
		return s, errors.New("the run completed no request")
	}
	return s, nil
}

// Summarize makes a sample of one or more latencies.
func Summarize(latencies []time.Duration, took time.Duration) Sample {
	slices.Sort(latencies)
	percentile := func(p int) float64 { return latencies[min(len(latencies)*p/100, len(latencies)-1)].Seconds() * 1000 }
	return Sample{Requests: len(latencies), Seconds: took.Seconds(), P50: percentile(50), P95: percentile(95), P99: percentile(99), Max: percentile(100)}
}

// Rate returns requests a second.
func (s Sample) Rate() float64 { return float64(s.Requests) / s.Seconds }

func p50(s Sample) float64 { return s.P50 }

// Samples are in the order in which they were taken.
type Samples []Sample

// Where returns the samples that pass a test.
func (all Samples) Where(keep func(Sample) bool) Samples {
	return slices.DeleteFunc(slices.Clone(all), func(s Sample) bool { return !keep(s) })
}

// Of returns the samples of one operation.
func (all Samples) Of(operation string) Samples {
	return all.Where(func(s Sample) bool { return s.Operation == operation })
}

// Median returns the median of one figure of the samples.
func (all Samples) Median(figure func(Sample) float64) float64 { return all.spread(figure).median() }

// MedianRatio compares one figure with that of the other's samples, round by round.
func (all Samples) MedianRatio(other Samples, figure func(Sample) float64) float64 {
	return all.ratiosTo(other, figure).median()
}

// groupBy keeps the groups in order of first appearance.
func groupBy[K comparable](all Samples, key func(Sample) K) (groups []Samples) {
	for _, s := range all {
		i := slices.IndexFunc(groups, func(group Samples) bool { return key(group[0]) == key(s) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}

func (all Samples) byOperation() []Samples {
	return groupBy(all, func(s Sample) string { return s.Operation })
}

// bySize puts the smallest board first.
func (all Samples) bySize() []Samples {
	groups := groupBy(all, func(s Sample) int { return s.Users })
	slices.SortFunc(groups, func(a, b Samples) int { return a[0].Users - b[0].Users })
	return groups
}

// isTimed reports whether the runs had one connection, so that their latencies
// hold no time spent queueing.
func (all Samples) isTimed() bool { return all[0].Connections == 1 }

func (all Samples) sum(figure func(Sample) int) (total int) {
	for _, s := range all {
		total += figure(s)
	}
	return total
}

// A spread is one figure from each of several runs, in ascending order.
type spread []float64

func (all Samples) spread(figure func(Sample) float64) (values spread) {
	for _, s := range all {
		values = append(values, figure(s))
	}
	slices.Sort(values)
	return values
}

// ratiosTo compares each run with the other's of the same round, since a noisy
// machine changes speed between rounds.
func (all Samples) ratiosTo(other Samples, figure func(Sample) float64) (ratios spread) {
	for i := range min(len(all), len(other)) {
		ratios = append(ratios, figure(all[i])/figure(other[i]))
	}
	slices.Sort(ratios)
	return ratios
}

func (s spread) median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

// String gives two cells of a table: the median, and the lowest to the highest.
func (s spread) String() string {
	return fmt.Sprintf("%s | %s to %s", number(s.median()), number(s[0]), number(s[len(s)-1]))
}

package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

// floorName names the operation that measures a bare HTTP server. A report gives each rate as a share of its rate.
const floorName = "floor"

// A sample is one run of one operation. k6/turns.js and wrk/result.lua write it
// as JSON. Its latencies are in milliseconds.
type sample struct {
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

// parseSample reads one sample from JSON.
func parseSample(text string) (s sample, err error) {
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return s, fmt.Errorf("read a sample: %w", err)
	}
	if s.Requests <= 0 || s.Seconds <= 0 {
		return s, errors.New("the run completed no request")
	}
	return s, nil
}

// summarize makes a sample of one or more latencies.
func summarize(latencies []time.Duration, took time.Duration) sample {
	slices.Sort(latencies)
	percentile := func(p int) float64 {
		return latencies[min(len(latencies)*p/100, len(latencies)-1)].Seconds() * 1000
	}
	return sample{
		Requests: len(latencies),
		Seconds:  took.Seconds(),
		P50:      percentile(50), P95: percentile(95), P99: percentile(99), Max: percentile(100),
	}
}

// rate returns requests a second.
func (s sample) rate() float64 { return float64(s.Requests) / s.Seconds }

func p50(s sample) float64 { return s.P50 }
func p95(s sample) float64 { return s.P95 }
func p99(s sample) float64 { return s.P99 }

// A sampleSet has samples in the order in which they were taken.
type sampleSet []sample

// where returns the samples that pass a test.
func (all sampleSet) where(keep func(sample) bool) sampleSet {
	return slices.DeleteFunc(slices.Clone(all), func(s sample) bool { return !keep(s) })
}

// of returns the samples of one operation.
func (all sampleSet) of(operation string) sampleSet {
	return all.where(func(s sample) bool { return s.Operation == operation })
}

// median returns the median of one figure of the samples.
func (all sampleSet) median(figure func(sample) float64) float64 { return all.spread(figure).median() }

// medianRatio compares one figure with that of the other's samples, round by round.
func (all sampleSet) medianRatio(other sampleSet, figure func(sample) float64) float64 {
	return all.ratiosTo(other, figure).median()
}

// groupBy keeps the groups in order of first appearance.
func groupBy[K comparable](all sampleSet, key func(sample) K) (groups []sampleSet) {
	for _, s := range all {
		i := slices.IndexFunc(groups, func(group sampleSet) bool { return key(group[0]) == key(s) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}

func (all sampleSet) byOperation() []sampleSet {
	return groupBy(all, func(s sample) string { return s.Operation })
}

// bySize puts the smallest board first.
func (all sampleSet) bySize() []sampleSet {
	groups := groupBy(all, func(s sample) int { return s.Users })
	slices.SortFunc(groups, func(a, b sampleSet) int { return a[0].Users - b[0].Users })
	return groups
}

// isTimed reports whether the runs had one connection, so that their latencies
// hold no time spent queueing.
func (all sampleSet) isTimed() bool { return all[0].Connections == 1 }

func (all sampleSet) sum(figure func(sample) int) (total int) {
	for _, s := range all {
		total += figure(s)
	}
	return total
}

// A spread is one figure from each of several runs, in ascending order.
type spread []float64

func (all sampleSet) spread(figure func(sample) float64) (values spread) {
	for _, s := range all {
		values = append(values, figure(s))
	}
	slices.Sort(values)
	return values
}

// ratiosTo compares each run with the other's of the same round, since a noisy
// machine changes speed between rounds.
func (all sampleSet) ratiosTo(other sampleSet, figure func(sample) float64) (ratios spread) {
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

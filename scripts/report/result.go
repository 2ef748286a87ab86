package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// sample is one run of one operation, as k6/turns.js, scripts/latency and
// scripts/wrk/sample.lua write it.
type sample struct {
	Operation   string  `json:"operation"`
	Users       int     `json:"users"`
	Connections int     `json:"connections"`
	Requests    int     `json:"requests"`
	Seconds     float64 `json:"seconds"`
	Errors      int     `json:"errors"`
	P50Millis   float64 `json:"p50_ms"`
	P95Millis   float64 `json:"p95_ms"`
	P99Millis   float64 `json:"p99_ms"`
}

func (s sample) rate() float64 { return float64(s.Requests) / s.Seconds }

// result is all the runs of one operation on one size of board.
type result struct {
	operation string
	users     int
	samples   []sample
}

// readResults groups samples by operation and size, in order of first appearance.
func readResults(r io.Reader) ([]result, error) {
	var results []result
	for decoder := json.NewDecoder(r); decoder.More(); {
		var s sample
		if err := decoder.Decode(&s); err != nil {
			return nil, fmt.Errorf("read a sample: %w", err)
		}
		if s.Requests <= 0 || s.Seconds <= 0 {
			return nil, fmt.Errorf("a run of %q completed no request", s.Operation)
		}
		i := slices.IndexFunc(results, func(r result) bool { return r.operation == s.Operation && r.users == s.Users })
		if i < 0 {
			i, results = len(results), append(results, result{operation: s.Operation, users: s.Users})
		}
		results[i].samples = append(results[i].samples, s)
	}
	if len(results) == 0 {
		return nil, errors.New("there are no samples")
	}
	return results, nil
}

func indexOf(results []result, operation string) int {
	return slices.IndexFunc(results, func(r result) bool { return r.operation == operation })
}

func (r result) rate() float64 { return r.median(sample.rate) }

func (r result) latency() float64 {
	return r.median(func(s sample) float64 { return s.P50Millis })
}

// ratioTo compares each run with the other's of the same round, since a noisy
// machine changes speed between rounds, and returns the median.
func (r result) ratioTo(other result, figure func(sample) float64) float64 {
	ratios := make([]float64, min(len(r.samples), len(other.samples)))
	for i := range ratios {
		ratios[i] = figure(r.samples[i]) / figure(other.samples[i])
	}
	slices.Sort(ratios)
	return middle(ratios)
}

func (r result) median(figure func(sample) float64) float64 { return middle(r.sorted(figure)) }

func middle(values []float64) float64 {
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (r result) sorted(figure func(sample) float64) []float64 {
	values := make([]float64, len(r.samples))
	for i, s := range r.samples {
		values[i] = figure(s)
	}
	slices.Sort(values)
	return values
}

// errors is a sum, because a median would hide one bad run.
func (r result) errors() (total int) {
	for _, s := range r.samples {
		total += s.Errors
	}
	return total
}

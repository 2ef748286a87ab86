package controller

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	latency *prometheus.HistogramVec
	reads   *prometheus.CounterVec
	handler http.Handler
}

func newMetrics(others []prometheus.Collector) *metrics {
	m := &metrics{
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "leaderboard_request_duration_seconds", Help: "Time to answer a request.",
			Buckets: []float64{.00025, .001, .0025, .01, .025, .1, .25, 1, 5},
		}, []string{"method", "route", "status"}),
		reads: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "leaderboard_cache_reads_total", Help: "Reads of a board, by their X-Cache.",
		}, []string{"result"}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.latency, m.reads, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(others...)
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

// count labels a request by its route's pattern. One that matched no route has
// no method either, since a client can make up both.
func (m *metrics) count(c *exchange) {
	method, route := c.Request.Method, c.FullPath()
	if route == "" {
		method, route = "other", "other"
	}
	m.latency.WithLabelValues(method, route, strconv.Itoa(c.Writer.Status())).Observe(time.Since(c.start).Seconds())
	if c.trace.Cache != "" {
		m.reads.WithLabelValues(string(c.trace.Cache)).Inc()
	}
}

func (m *metrics) serve(c *exchange) error {
	c.Header("Vary", "Accept, Accept-Encoding")
	m.handler.ServeHTTP(c.Writer, c.Request)
	return nil
}

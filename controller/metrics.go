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
	registry.MustRegister(m.latency, m.reads)
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(others...)
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

// count records a request under its route's pattern. If it matched no route, its method and route are both
// recorded as "other", since a client could make up any number of each.
func (m *metrics) count(c *exchange) {
	method := c.Request.Method
	route := c.FullPath()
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

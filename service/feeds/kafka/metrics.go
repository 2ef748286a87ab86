package kafka

import (
	"cmp"
	"context"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	records                                  *prometheus.CounterVec
	counted, duplicates, refused, tombstones prometheus.Counter
	retries                                  prometheus.Counter
}

func newMetrics() *metrics {
	records := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "leaderboard_consumer_records_total", Help: "Records, by what became of them.",
	}, []string{"result"})
	return &metrics{
		records:    records,
		counted:    records.WithLabelValues("counted"),
		duplicates: records.WithLabelValues("duplicate"),
		refused:    records.WithLabelValues("dead_letter"),
		tombstones: records.WithLabelValues("tombstone"),
		retries: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "leaderboard_consumer_retries_total", Help: "Tries in which a contest could not commit.",
		}),
	}
}

func (m *metrics) count(isDuplicate bool) {
	if isDuplicate {
		m.duplicates.Inc()
	} else {
		m.counted.Inc()
	}
}

// Collectors returns the consumer's metrics.
func (c *Consumer) Collectors() []prometheus.Collector {
	return []prometheus.Collector{c.metrics.records, c.metrics.retries, lagCollector{c}}
}

var lagMetric = prometheus.NewDesc("leaderboard_consumer_lag_records",
	"Records beyond the group's committed offset.", []string{"partition"}, nil)

// A lagCollector asks the brokers at each scrape, so the lag grows even while the consumer waits for the database.
type lagCollector struct{ *Consumer }

func (lagCollector) Describe(out chan<- *prometheus.Desc) { out <- lagMetric }

func (l lagCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	groups, err := l.member.Load().admin.Lag(ctx, l.Group)
	if err = cmp.Or(err, groups.Error()); err != nil {
		l.log.Warn("the lag is not known", "error", err)
		return
	}
	for partition, member := range groups[l.Group].Lag[l.Topic] {
		if member.Err == nil {
			out <- prometheus.MustNewConstMetric(lagMetric, prometheus.GaugeValue, float64(member.Lag),
				strconv.Itoa(int(partition)))
		}
	}
}

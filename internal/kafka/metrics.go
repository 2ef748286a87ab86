package kafka

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kadm"
)

type metrics struct {
	records                               *prometheus.CounterVec
	counted, duplicates, refused, retries prometheus.Counter
	lag                                   lagCollector
}

func newMetrics(admin *kadm.Client, config Config, log *slog.Logger) *metrics {
	records := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "leaderboard_consumer_records_total", Help: "Records, by what became of them.",
	}, []string{"result"})
	return &metrics{
		records: records,
		counted: records.WithLabelValues("counted"), duplicates: records.WithLabelValues("duplicate"), refused: records.WithLabelValues("dead_letter"),
		retries: prometheus.NewCounter(prometheus.CounterOpts{Name: "leaderboard_consumer_retries_total", Help: "Tries that found the database away or busy."}),
		lag:     lagCollector{admin, config, log},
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
	return []prometheus.Collector{c.metrics.records, c.metrics.retries, c.metrics.lag}
}

var lagMetric = prometheus.NewDesc("leaderboard_consumer_lag_records", "Records beyond the group's committed offset.", []string{"partition"}, nil)

// A lagCollector asks the brokers at each scrape, so the lag grows even while the consumer waits for the database.
type lagCollector struct {
	admin  *kadm.Client
	config Config
	log    *slog.Logger
}

func (lagCollector) Describe(out chan<- *prometheus.Desc) { out <- lagMetric }

func (l lagCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	groups, err := l.admin.Lag(ctx, l.config.Group)
	if err = cmp.Or(err, groups.Error()); err != nil {
		l.log.Warn("the lag is not known", "error", err)
		return
	}
	for partition, member := range groups[l.config.Group].Lag[l.config.Topic] {
		if member.Err == nil {
			out <- prometheus.MustNewConstMetric(lagMetric, prometheus.GaugeValue, float64(member.Lag), strconv.Itoa(int(partition)))
		}
	}
}

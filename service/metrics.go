package service

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

func newBatchSizes() prometheus.Histogram {
	return prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "leaderboard_write_batch_events", Help: "Events that shared one transaction.",
		Buckets: prometheus.ExponentialBuckets(1, 4, 7),
	})
}

// Collectors returns the service's metrics. No label depends on what clients send.
func (s *Service) Collectors() []prometheus.Collector {
	gauge := func(name, help string, value func() int) prometheus.Collector {
		opts := prometheus.GaugeOpts{Name: "leaderboard_" + name, Help: help}
		return prometheus.NewGaugeFunc(opts, func() float64 { return float64(value()) })
	}
	all := []prometheus.Collector{
		s.batchSizes,
		gauge("write_queue_events", "Events that wait for a transaction.", s.Writer.Queued),
		gauge("database_readers", "Reads of the database that run or wait.", s.Store.Readers),
		gauge("stream_watchers", "Open streams.", s.Streams.Watchers),
		collectors.NewDBStatsCollector(s.db.Pools().Reads, "reads"),
		collectors.NewDBStatsCollector(s.db.Pools().Writes, "writes"),
	}
	if s.loader != nil {
		usage := s.db.Memory.Usage
		all = append(all,
			gauge("memory_bytes", "Bytes of --board-memory that boards take, or will once they are filled.",
				func() int { return int(usage().Bytes) }),
			gauge("memory_boards", "Boards that are held in memory.", func() int { return usage().Boards }),
			gauge("memory_entries", "Entries of those boards.", func() int { return int(usage().Entries) }),
			gauge("memory_fills", "Boards that are being copied into memory.", func() int { return usage().Filling }),
			prometheus.NewCounterFunc(prometheus.CounterOpts{
				Name: "leaderboard_memory_reads_total", Help: "Reads of a board that memory has answered.",
			}, func() float64 { return float64(s.Reader.MemoryReads()) }),
		)
	}
	if s.cache != nil {
		all = append(all,
			gauge("redis_breaker_state",
				"0 while Redis answers, 1 while it is being tried again, 2 while it is not called.",
				s.cache.BreakerState),
			gauge("cache_fills", "Deep boards that are being filled or caught up.", s.backfills.Running),
			gauge("redis_connections", "Open connections to Redis.", s.cache.Connections),
		)
	}
	return all
}

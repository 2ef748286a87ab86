package main

import (
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A backlog is a broker, inside this process, with one topic for each run.
type backlog struct {
	contest
	build  build
	broker string
	client *kgo.Client
	topics int
}

// consume compares `leaderboard consume` with the batch route, on the same contest and in turns.
func consume() {
	records, runs := envCount("RECORDS", 50_000), envCount("RUNS", 3)
	b := setUpCurrentOrBase("consume")
	cluster := must(kfake.NewCluster())
	defer cluster.Close()
	l := backlog{contest: b.serveSeeded(fmt.Sprint(b.users)), build: b, broker: cluster.ListenAddrs()[0]}
	l.contest.client, l.client = likeBrowser, must(kgo.NewClient(kgo.SeedBrokers(l.broker)))
	defer l.client.Close()

	var route, consumer sampleSet
	var peak float64
	for round := 1; round <= runs; round++ {
		say("Run %d of %d", round, runs)
		route = append(route, b.postBatches(l.contest, records, ""))
		run, megabytes := l.consume(records)
		consumer = append(consumer, run)
		peak = max(peak, megabytes)
	}
	say("Ten times the backlog")
	tenfold, tenfoldPeak := l.consume(10 * records)

	b.printf("# Scores from Kafka, for %d users", b.users)
	b.table("Way | Scores | A second | Of the batch route's | Peak RSS (MB)")
	b.printf("| The batch route | %d | %.0f | | |", records, route.median(sample.rate))
	b.printf("| `consume` | %d | %.0f | %.2f | %.0f |",
		records, consumer.median(sample.rate), consumer.medianRatio(route, sample.rate), peak)
	b.printf("| `consume` | %d | %.0f | | %.0f |", 10*records, tenfold.rate(), tenfoldPeak)
	b.finish()
}

// consume times a new process from its start until it has committed a whole backlog.
func (l *backlog) consume(records int) (run sample, peakMegabytes float64) {
	const partitions = 4
	l.topics++
	name, admin := fmt.Sprint("scores-", l.topics), kadm.NewClient(l.client)
	must(admin.CreateTopic(running, partitions, 1, nil, name))
	for range records {
		user, text := l.randomScore("")
		record := &kgo.Record{Topic: name, Key: []byte(user), Value: []byte(text)}
		l.client.Produce(running, record, func(_ *kgo.Record, err error) { check(err) })
	}
	check(l.client.Flush(running))
	l.build.settle()

	logged := func() int {
		return l.build.queryInt("SELECT seq FROM "+l.build.schema+".contests WHERE contest_id = ?", l.id)
	}
	cmd := l.build.command("consume", "--brokers", l.broker, "--topic", name, "--group", name, "--contest", l.id)
	cmd.Stderr = l.build.appendTo("consume.log")
	before, began := logged(), time.Now()
	process := spawn(cmd)
	defer process.Terminate()
	await("the backlog to be consumed", time.Hour, 50*time.Millisecond, func() bool {
		return logged() == before+records
	})
	return sample{Requests: records, Seconds: time.Since(began).Seconds()}, peakRSS(process.Pid)
}

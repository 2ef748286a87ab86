// Reads one contest's top 50 from each source in turn, as fast as it answers.
// The service must run with --compare, and nothing may write to the contest,
// because every reply has to be the same, byte for byte.
//
//   BASE_URL  the service (http://127.0.0.1:8080)
//   CONTEST   a contest with scores (1)
//   SOURCES   which to read (scan,index,miss,zset,cache)
//   DURATION  time for each source (10s)
//   VUS       concurrent clients (32)
//   SAMPLES   a file for the results, as scripts/report reads them

import exec from 'k6/execution';
import http from 'k6/http';
import { Counter, Trend } from 'k6/metrics';

import { boardURL, contestURL, isTop, mustGet } from './board.js';
import { count, seconds } from './settings.js';

const sources = (__ENV.SOURCES || 'scan,index,miss,zset,cache').split(',');
const duration = seconds('DURATION', 10);
const vus = count('VUS', 32);

// Lets the last requests to one source end before the next source begins.
const pauseSeconds = 3;

const wrongReplies = new Counter('wrong_replies');
// Requests in flight outlast DURATION, so a rate is taken up to the last reply.
const repliedAfter = new Trend('replied_after', true);

export const options = {
  scenarios: {},
  thresholds: {},
  summaryTrendStats: ['count', 'max', 'p(50)', 'p(95)', 'p(99)'],
  // Each tag costs CPU, which k6 takes from the service on a shared machine.
  systemTags: ['scenario'],
};

sources.forEach((source, i) => {
  options.scenarios[source] = {
    executor: 'constant-vus',
    vus,
    duration: `${duration}s`,
    startTime: `${i * (duration + pauseSeconds)}s`,
    gracefulStop: '60s',
    env: { SOURCE_URL: `${boardURL}?source=${source}` },
  };
  options.thresholds[of('wrong_replies', source)] = ['count==0'];
  // k6 keeps a metric by scenario only if it is named here.
  options.thresholds[of('http_req_duration', source)] = [];
  options.thresholds[of('replied_after', source)] = [];
});

function of(metric, source) {
  return `${metric}{scenario:${source}}`;
}

export function setup() {
  const reply = mustGet(`${boardURL}?source=index`);
  const page = reply.json();
  if (page.total === 0) throw new Error('the contest is empty: fill it with `leaderboard seed`');
  if (!isTop(page, mustGet(contestURL).json())) throw new Error(`this is no top 50: ${reply.body}`);
  return { body: reply.body };
}

export default function (expected) {
  const reply = http.get(__ENV.SOURCE_URL);
  repliedAfter.add(Date.now() - exec.scenario.startTime);
  if (reply.status !== 200 || reply.body !== expected.body) wrongReplies.add(1);
}

export function handleSummary({ metrics }) {
  const samples = sources.map((source) => sampleOf(metrics, source)).filter((sample) => sample.requests > 0);
  const outputs = { stdout: samples.map(describe).join('') };
  if (__ENV.SAMPLES) outputs[__ENV.SAMPLES] = samples.map((sample) => `${JSON.stringify(sample)}\n`).join('');
  return outputs;
}

function sampleOf(metrics, source) {
  const latency = metrics[of('http_req_duration', source)].values;
  return {
    operation: source,
    connections: vus,
    requests: latency.count,
    seconds: metrics[of('replied_after', source)].values.max / 1000,
    errors: metrics[of('wrong_replies', source)].values.count,
    p50_ms: latency['p(50)'],
    p95_ms: latency['p(95)'],
    p99_ms: latency['p(99)'],
  };
}

function describe(sample) {
  const rate = (sample.requests / sample.seconds).toFixed(0).padStart(7);
  const latencies = ['p50', 'p95', 'p99'].map((p) => `${p} ${sample[`${p}_ms`].toFixed(2).padStart(8)} ms`);
  return `${sample.operation.padEnd(6)}${rate} requests/s   ${latencies.join('   ')}   ${sample.errors} errors\n`;
}

// Gives each source of a comparison its turn, and reports how it did.

import exec from 'k6/execution';
import { Counter, Trend } from 'k6/metrics';

import { count, seconds } from './settings.js';

const duration = seconds('DURATION', 10);
const vus = count('VUS', 32);

// Lets the last requests to one source end before the next source begins.
const pauseSeconds = 3;

const wrongReplies = new Counter('wrong_replies');
// Requests in flight outlast DURATION, so a rate is taken up to the last reply.
const repliedAfter = new Trend('replied_after', true);

// optionsFor makes a scenario of each source, which finds its name in __ENV.SOURCE.
export function optionsFor(sources) {
  const options = {
    scenarios: {},
    thresholds: {},
    summaryTrendStats: ['count', 'max', 'p(50)', 'p(95)', 'p(99)'],
    // Each tag costs CPU, which k6 takes from the service on a shared machine.
    systemTags: ['scenario'],
    setupTimeout: '10m',
  };
  sources.forEach((source, i) => {
    options.scenarios[source] = {
      executor: 'constant-vus',
      vus,
      duration: `${duration}s`,
      startTime: `${i * (duration + pauseSeconds)}s`,
      gracefulStop: '60s',
      env: { SOURCE: source },
    };
    options.thresholds[of('wrong_replies', source)] = ['count==0'];
    // k6 keeps a metric by scenario only if it is named here.
    options.thresholds[of('http_req_duration', source)] = [];
    options.thresholds[of('replied_after', source)] = [];
  });
  return options;
}

function of(metric, source) {
  return `${metric}{scenario:${source}}`;
}

// record notes one reply, and whether it was right.
export function record(right) {
  repliedAfter.add(Date.now() - exec.scenario.startTime);
  if (!right) wrongReplies.add(1);
}

export function summarize(metrics, sources) {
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

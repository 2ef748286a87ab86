// Reads one contest's top 50 from each source in turn, as fast as it answers.
// The service must run with --compare, and nothing may write to the contest,
// because every reply has to be the same, byte for byte.
//
//   BASE_URL  the service (http://127.0.0.1:8080)
//   CONTEST   a contest with scores (1)
//   SOURCES   which to read (scan,index,miss,zset,cache)
//   DURATION  time for each source (10s)
//   VUS       concurrent clients (32)
//   SAMPLES   a file for the results, as scripts/measure reads them

import http from 'k6/http';

import { boardURL, contestURL, isTop, mustGet } from './board.js';
import { optionsFor, record, summarize } from './turns.js';

const sources = (__ENV.SOURCES || 'scan,index,miss,zset,cache').split(',');

export const options = optionsFor(sources);

export function setup() {
  const reply = mustGet(`${boardURL}?source=index`);
  const page = reply.json();
  if (page.total === 0) throw new Error('the contest is empty: fill it with `leaderboard seed`');
  if (!isTop(page, mustGet(contestURL).json())) throw new Error(`this is no top 50: ${reply.body}`);
  return { body: reply.body };
}

export default function (expected) {
  const reply = http.get(`${boardURL}?source=${__ENV.SOURCE}`);
  record(reply.status === 200 && reply.body === expected.body);
}

export function handleSummary({ metrics }) {
  return summarize(metrics, sources);
}

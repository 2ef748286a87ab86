// Posts scores and reads the top 50 and ranks at constant rates, however slowly
// the service answers. Afterwards the board must have grown by exactly the
// points that were acknowledged, so nothing else may write to the contest.
//
//   BASE_URL    the service (http://127.0.0.1:8080)
//   CONTEST     a contest whose operator is add (1)
//   API_KEY     required
//   WRITE_RATE  scores a second (500)
//   READ_RATE   reads of the top 50 a second (50)
//   RANK_RATE   reads of a random user's rank a second (200)
//   DURATION    (30s)
//   USERS       u1 … uUSERS are seeded, and get the scores (100000)
//   P99_MS      the 99th percentile of latency that fails the run (500)
//   VUS         clients for each kind of request (enough for 500 ms a request)

import { check } from 'k6';
import exec from 'k6/execution';
import http from 'k6/http';
import { Counter } from 'k6/metrics';

import { boardURL, contestURL, isRank, isTop, mustGet } from './board.js';
import { randomUpTo, randomUser } from './random.js';
import { count, seconds } from './settings.js';
import { sumBoard } from './sum.js';

// Requests a second, by the name of the function that makes them.
const rates = {
  write: count('WRITE_RATE', 500),
  readTop: count('READ_RATE', 50),
  readRank: count('RANK_RATE', 200),
};

// One write in this many is sent twice, and must count once.
const retryEvery = 100;

const writeParams = {
  headers: { Authorization: `Bearer ${__ENV.API_KEY}`, 'Content-Type': 'application/json' },
};

// The name keeps k6 from making a time series of every user.
const rankParams = { tags: { name: 'rank' } };

// Clients share no memory, so the books are kept in a metric: each acknowledged
// write adds its points, and teardown takes away what the board gained.
const unaccountedPoints = new Counter('unaccounted_points');

export const options = {
  scenarios: {},
  thresholds: {
    checks: ['rate==1'],
    http_req_failed: ['rate==0'],
    dropped_iterations: ['count==0'],
    unaccounted_points: ['count==0'],
  },
  summaryTrendStats: ['med', 'p(95)', 'p(99)', 'max'],
  // Each reads the whole board.
  setupTimeout: '30m',
  teardownTimeout: '30m',
};

for (const [name, rate] of Object.entries(rates).filter(([, rate]) => rate > 0)) {
  options.scenarios[name] = {
    executor: 'constant-arrival-rate',
    exec: name,
    rate,
    duration: `${seconds('DURATION', 30)}s`,
    preAllocatedVUs: count('VUS', Math.max(10, Math.ceil(rate / 2))),
  };
  options.thresholds[`http_req_duration{scenario:${name}}`] = [`p(99)<${count('P99_MS', 500)}`];
}

export function setup() {
  if (!__ENV.API_KEY) throw new Error('set API_KEY to a key of the service');
  const contest = mustGet(contestURL).json();
  if (contest.operator !== 'add') throw new Error(`totals add up only under operator add, not ${contest.operator}`);
  return { contest, runID: `load-${Date.now()}`, sumBefore: String(sumBoard(contest)) };
}

export function write({ runID }) {
  const number = exec.scenario.iterationInTest;
  const event = { user_id: randomUser(), score: randomUpTo(100), event_id: `${runID}-${number}` };

  const result = post(event);
  if (result) unaccountedPoints.add(event.score);
  check(result, { 'a write counts': (r) => r !== null && !r.duplicate && r.entry.user_id === event.user_id });

  if (result && number % retryEvery === 0) {
    check(post(event), { 'a retry is a duplicate': (r) => r !== null && r.duplicate && r.seq === result.seq });
  }
}

export function readTop({ contest }) {
  check(http.get(boardURL), { 'the top 50 is whole and in order': (r) => r.status === 200 && isTop(r.json(), contest) });
}

export function readRank() {
  const userID = randomUser();
  check(http.get(`${boardURL}/${userID}`, rankParams), { 'a rank places its user': (r) => isRank(r, userID) });
}

export function teardown({ contest, sumBefore }) {
  const gained = Number(sumBoard(contest) - BigInt(sumBefore)) / 10 ** contest.decimals;
  console.log(`the board gained ${gained} points`);
  unaccountedPoints.add(-gained);
}

// post returns the result of a write, or null if it was not acknowledged.
function post(event) {
  const reply = http.post(`${contestURL}/scores`, JSON.stringify(event), writeParams);
  return reply.status === 200 ? reply.json() : null;
}

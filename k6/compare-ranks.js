// Reads the ranks of random users from each source in turn, as fast as it
// answers. The service must run with --compare, and nothing may write to the
// contest. The variables are those of compare.js, and:
//
//   SOURCES  which to read (count,ranges)
//   USERS    u1 … uUSERS are seeded (100000)

import http from 'k6/http';

import { boardURL, isRank, mustGet } from './board.js';
import { randomUser } from './random.js';
import { optionsFor, record, summarize } from './turns.js';

const sources = (__ENV.SOURCES || 'count,ranges').split(',');

// Few, because a count takes seconds on a large board.
const crossChecks = 5;

export const options = optionsFor(sources);

export function setup() {
  for (let i = 0; i < crossChecks; i++) {
    const url = `${boardURL}/${randomUser()}`;
    const counted = mustGet(`${url}?source=count`).body;
    const ranged = mustGet(`${url}?source=ranges`).body;
    if (counted !== ranged) throw new Error(`count gives ${counted}, but ranges gives ${ranged}`);
  }
}

export default function () {
  const userID = randomUser();
  record(isRank(http.get(`${boardURL}/${userID}?source=${__ENV.SOURCE}`), userID));
}

export function handleSummary({ metrics }) {
  return summarize(metrics, sources);
}

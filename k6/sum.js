// Sums a whole board. Run on its own, it prints that sum as a scaled integer.
//
//   BASE_URL  the service (http://127.0.0.1:8080)
//   CONTEST   (1)

import { boardURL, contestURL, mustGet } from './board.js';

// sumBoard returns the sum of all scores as a scaled integer, which is exact.
export function sumBoard(contest) {
  const firstPage = `${boardURL}?limit=1000&fresh=true`;
  const scale = 10 ** contest.decimals;
  let sum = 0n;
  let listed = 0;
  let reply;
  let cursor;
  do {
    reply = mustGet(cursor ? `${firstPage}&cursor=${encodeURIComponent(cursor)}` : firstPage);
    // A selector spares k6 from building an object for every entry.
    const scores = reply.json('entries.#.score');
    for (const score of scores) sum += BigInt(Math.round(score * scale));
    listed += scores.length;
    cursor = reply.json('next_cursor');
  } while (cursor);

  const total = reply.json('total');
  if (total !== listed) throw new Error(`the board lists ${listed} entries, but its total is ${total}`);
  return sum;
}

export const options = { setupTimeout: '30m' };

// The work is in setup, because only its result reaches the summary.
export function setup() {
  return String(sumBoard(mustGet(contestURL).json()));
}

export default function () {}

export function handleSummary({ setup_data: sum }) {
  return { stdout: `${sum}\n` };
}

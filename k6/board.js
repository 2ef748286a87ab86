// What the scripts know about the service: where it is, and what a correct
// page of a leaderboard, or a correct rank, looks like.

import http from 'k6/http';

const baseURL = (__ENV.BASE_URL || 'http://127.0.0.1:8080').replace(/\/$/, '');

export const contestURL = `${baseURL}/contests/${__ENV.CONTEST || '1'}`;
export const boardURL = `${contestURL}/leaderboard`;

const topSize = 50;

// mustGet returns a 200 reply, or ends the test.
export function mustGet(url) {
  // The name keeps k6 from making a time series of every cursor.
  const reply = http.get(url, { tags: { name: 'preparation' } });
  if (reply.status !== 200) {
    throw new Error(`GET ${url} answered ${reply.status}: ${reply.body || reply.error}`);
  }
  return reply;
}

// isTop reports whether page is a whole top 50, in the contest's order.
export function isTop(page, contest) {
  const { entries, total } = page;
  const direction = contest.order === 'asc' ? -1 : 1;
  return (
    entries.length === Math.min(topSize, total) &&
    new Set(entries.map((entry) => entry.user_id)).size === entries.length &&
    entries.every((entry, i) => {
      if (i === 0) return entry.rank === 1;
      const above = entries[i - 1];
      const lead = direction * (above.score - entry.score);
      return lead >= 0 && (entry.rank === i + 1 || (lead === 0 && entry.rank === above.rank));
    })
  );
}

// isRank reports whether reply places the user on the board, with a top_percent
// that follows from that place.
export function isRank(reply, userID) {
  if (reply.status !== 200) return false;
  const { entry, total, top_percent: topPercent } = reply.json();
  return (
    entry.user_id === userID &&
    entry.rank >= 1 &&
    entry.rank <= total &&
    Math.round(topPercent * 100) === Math.ceil((10000 * entry.rank) / total)
  );
}

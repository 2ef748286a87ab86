// Finds when a board got its first score, which no route tells the public.

import { getJSON } from "./api.js";
import { now } from "./clock.js";

const minuteMs = 60_000;
// Each costs the server as much as a step of the slider.
const maxReads = 16;

const toMinute = (time) => Math.floor(time / minuteMs) * minuteMs;

// firstMinuteOf takes the reply of the route history. It returns Infinity if that has no score.
export const firstMinuteOf = (users) => Math.min(...users.flatMap(({ points }) => (points.length > 0 ? toMinute(Date.parse(points[0].at)) : [])));

// findBeginning takes a minute that has a score, and asks who led before it, until nobody did. Every
// other read leaps further back, or a board whose newest players always lead would take one for each ten.
export async function findBeginning(path, board, first, signal) {
  let empty = -Infinity;
  for (let reads = 0; reads < maxReads && empty < first; reads++) {
    const leap = empty > -Infinity ? (empty + first) / 2 : Math.max(first - 2 * Math.abs(now() - first), 0);
    const time = reads % 2 === 0 ? first : toMinute(leap);
    const found = firstMinuteOf((await getJSON(`${path}/history`, { ...board, as_of: new Date(time).toISOString() }, signal)).users);
    if (found < time) first = found;
    else empty = time;
  }
  return first;
}

// Keeps one view of a board supplied with data, through any failure.

import { getJSON, pause, Refusal, repeat } from "./api.js";
import { streamPages } from "./stream.js";

const neighboursEachSide = 5;
const maxLeagueSize = 1_000;
const pollMs = 2_000;
// The past changes only with a correction.
const pastPollMs = 20_000;
// After so many polls, a page that was refused a stream asks for one again.
const pollsAfter = { too_many_watchers: 15, cannot_stream: Infinity };
const divisionsMs = 30_000;
// A page of the list has 1,000, and a menu of many more is of no use.
const maxDivisionPages = 5;
// The totals of tasks are read when the page has changed, but no more often than the first, and no less than the second.
const totalsMs = 2_000;
const idleTotalsMs = 10_000;
const firstRetryMs = 500;
const lastRetryMs = 8_000;

// Over HTTP/1.1 a browser opens six connections to a server. The streams of six frames would leave
// none for anything else, and a frame cannot tell how many others there are.
const mayStream = self === top || /^h[23]/.test(performance.getEntriesByType("navigation")[0]?.nextHopProtocol);

// The settings outlast a view, so that turning a page takes one request.
let held = {};

// follow calls on.page(page, contest), on.divisions(list), on.totals(tasks) and
// on.error(error, contest) until signal aborts. An error may come without a contest, and
// totals that could not be read come as undefined.
export async function follow(view, signal, on) {
  const { path, board } = view;
  repeat(divisionsMs, signal, async () => on.divisions(await readDivisions(view, signal)));
  let totalsDue = Infinity;
  let league;
  let isFollowingTotals = false;
  const readTotals = async () => {
    if (performance.now() < totalsDue) return;
    totalsDue = performance.now() + (board.as_of ? pastPollMs : idleTotalsMs);
    const reply = await getJSON(`${path}/tasks`, { ...board, league }, signal).catch(() => undefined);
    if (!reply) totalsDue = 0;
    if (!signal.aborted) on.totals(reply?.tasks);
  };

  for (let retryMs = firstRetryMs; !signal.aborted; retryMs = Math.min(2 * retryMs, lastRetryMs)) {
    try {
      await readPages(view, signal, async (page) => {
        const contest = await settingsOf(page, view, signal);
        signal.throwIfAborted();
        retryMs = firstRetryMs;
        league = page.league;
        on.page(page, contest);
        totalsDue = contest.tasks && view.tasks ? 0 : Infinity;
        if (!isFollowingTotals) repeat(totalsMs, signal, readTotals);
        isFollowingTotals = true;
      });
    } catch (error) {
      // If this board is refused, the pickers must still lead to another.
      const contest = error instanceof Refusal ? await readSettings(view, signal).catch(() => undefined) : undefined;
      if (!signal.aborted) on.error(error, contest);
    }
    await pause(retryMs);
  }
}

// readDivisions lists today's, so that the menu stays the same while the slider moves.
async function readDivisions({ path, board }, signal) {
  const divisions = [];
  let cursor;
  for (let pages = 0; pages < maxDivisionPages; pages++) {
    const reply = await getJSON(`${path}/divisions`, { ...board, as_of: "", league: "", cursor }, signal);
    divisions.push(...reply.divisions);
    cursor = reply.next_cursor;
    if (!cursor) break;
  }
  return divisions;
}

export const readSettings = ({ path, board: { key } }, signal) => getJSON(path, { key }, signal);

// readPosition returns how far down the board a user is, counting from 1.
export async function readPosition({ path, board }, user, signal) {
  const { offset, entries } = await getJSON(`${path}/leaderboard`, { ...board, user_id: user, around: 1 }, signal);
  return offset + entries.findIndex((entry) => entry.user_id === user) + 1;
}

// settingsOf reads the settings again if a page says that they have changed. The start
// counts as a change, since it shows the public the tasks.
async function settingsOf({ state }, view, signal) {
  const tag = `${state.settings} ${state.started}`;
  if (held.tag !== tag) held = { tag, contest: await readSettings(view, signal) };
  return held.contest;
}

// readAround returns a user's whole league if they have one, and else their neighbours.
async function readAround(view, params, signal) {
  const read = (more) => getJSON(`${view.path}/leaderboard`, { ...params, ...more }, signal);
  held.contest ??= await readSettings(view, signal);
  if (view.prefersLeague && held.contest.league_size) {
    try {
      return await read({ league_of: view.user, limit: maxLeagueSize });
    } catch (error) {
      if (error.code !== "league_not_found") throw error;
    }
  }
  return read({ user_id: view.user, around: neighboursEachSide });
}

async function readPages(view, signal, onPage) {
  const { path, board, tasks, user, page, limit } = view;
  const poll = async (params, times) => {
    for (let i = 0; i < times; i++) {
      await onPage(await (user ? readAround(view, params, signal) : getJSON(`${path}/leaderboard`, params, signal)));
      await pause(board.as_of ? pastPollMs : pollMs);
    }
  };
  const common = { ...board, tasks, state: true };
  // A stream watches fixed positions, and a user's neighbourhood moves.
  if (user) return poll(common, Infinity);
  const params = { ...common, limit, offset: (page - 1) * limit };
  if (board.as_of || !mayStream) return poll(params, Infinity);
  for (;;) {
    try {
      await streamPages(`${path}/stream`, params, signal, onPage);
    } catch (error) {
      const polls = error instanceof Refusal && pollsAfter[error.code];
      if (!polls) throw error;
      await poll(params, polls);
    }
  }
}

// Keeps one view of a board supplied with data, through any failure.

import { getJSON, Refusal } from "./api.js";
import { streamPages } from "./stream.js";

const neighboursEachSide = 5;
const pollMs = 2_000;
// After so many polls, a page that was refused a stream asks for one again.
const pollsForAStream = 15;
// The stream does not carry the settings or the divisions.
const settingsMs = 30_000;
const firstRetryMs = 500;
const lastRetryMs = 8_000;

// follow calls on.contest(settings, divisions), on.page(page) and
// on.error(error) until signal aborts. Settings always come before a page.
export async function follow(view, signal, on) {
  for (let retryMs = firstRetryMs; !signal.aborted; retryMs = Math.min(2 * retryMs, lastRetryMs)) {
    const attempt = new AbortController();
    const either = AbortSignal.any([signal, attempt.signal]);
    const onPage = (page) => {
      retryMs = firstRetryMs;
      on.page(page);
    };
    try {
      await readSettings(view, either, on.contest);
      await Promise.all([refreshSettings(view, either, on.contest), readPages(view, either, onPage)]);
    } catch (error) {
      if (!signal.aborted) on.error(error);
    }
    attempt.abort();
    await pause(retryMs);
  }
}

async function readSettings({ path, key, view, period }, signal, onContest) {
  const [contest, { divisions }] = await Promise.all([
    getJSON(path, { key }, signal),
    // If this board is refused, the pickers must still lead to another.
    getJSON(`${path}/divisions`, { key, view, period }, signal).catch(() => ({})),
  ]);
  signal.throwIfAborted();
  onContest(contest, divisions ?? []);
}

async function refreshSettings(view, signal, onContest) {
  for (;;) {
    await pause(settingsMs);
    await readSettings(view, signal, onContest);
  }
}

async function readPages({ path, key, view, period, division, tasks, user, page, limit }, signal, onPage) {
  const board = { key, view, period, division, tasks };
  if (user) {
    // A stream watches fixed positions, and a user's neighbourhood moves.
    return poll(`${path}/leaderboard/${encodeURIComponent(user)}`, { ...board, around: neighboursEachSide }, Infinity, signal,
      (rank) => onPage({ ...rank, entries: rank.neighbors }));
  }
  const params = { ...board, limit, offset: (page - 1) * limit };
  for (;;) {
    try {
      await streamPages(`${path}/stream`, params, signal, onPage);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "too_many_watchers")) throw error;
      await poll(`${path}/leaderboard`, params, pollsForAStream, signal, onPage);
    }
  }
}

async function poll(path, params, times, signal, onReply) {
  for (let i = 0; i < times; i++) {
    const reply = await getJSON(path, params, signal);
    signal.throwIfAborted();
    onReply(reply);
    await pause(pollMs);
  }
}

// pause varies, so that a hall full of pages does not come back all at once.
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms * (0.75 + Math.random() / 2)));
}

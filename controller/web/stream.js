// Reads a board's server-sent events. EventSource would hide both the reason for
// a refusal and the heartbeats, without which a dead link looks like a quiet board.

import { request } from "./api.js";

// The server sends something every 15 s.
const silenceMs = 35_000;
// It sends the first page at once.
const firstPageMs = 15_000;

// streamPages calls onPage with each page. It ends only by throwing.
export async function streamPages(path, params, signal, onPage) {
  const silence = new AbortController();
  const watch = (ms) => setTimeout(() => silence.abort(), ms);
  let watchdog = watch(firstPageMs);
  try {
    const response = await request(path, params, AbortSignal.any([signal, silence.signal]));
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let unfinished = ""; ; ) {
      const { done, value } = await reader.read();
      signal.throwIfAborted();
      if (done) throw new Error("the stream ended");
      clearTimeout(watchdog);
      watchdog = watch(silenceMs);
      const events = (unfinished + value).split("\n\n");
      unfinished = events.pop();
      const prefix = "event: leaderboard\ndata: ";
      const newest = events.findLast((event) => event.startsWith(prefix));
      if (newest) await onPage(JSON.parse(newest.slice(prefix.length)));
    }
  } finally {
    clearTimeout(watchdog);
    silence.abort();
  }
}

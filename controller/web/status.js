// Says what the table is: whose, how current, and whether frozen.

import { byId, setText } from "./dom.js";
import { formatCount, formatSchedule, formatTime, hasPassed, joinFacts } from "./format.js";

const connections = { connecting: "Connecting", live: "Live", lost: "Connection lost. Reconnecting…", refused: "" };

export function showConnection(state) {
  document.documentElement.dataset.connection = state;
  setText(byId("connection"), connections[state]);
}

// showStatus takes the page on show, if there is one. What it says depends on the time.
export function showStatus(contest, view, page) {
  document.title = contest.title || contest.contest_id;
  setText(byId("title"), document.title);
  const entries = page && `${formatCount(page.total)} ${page.total === 1 ? "entry" : "entries"}`;
  setText(byId("summary"), joinFacts(entries, page?.period, formatSchedule(contest)));

  const frozen = hasPassed(contest.freeze_at);
  byId("frozen").hidden = !frozen;
  if (frozen) setText(byId("frozen"), freezeText(formatTime(contest.freeze_at), view.view === "live"));
}

function freezeText(since, live) {
  return live
    ? `Live view. The public board has been frozen since ${since}.`
    : `Frozen since ${since}. Later scores count, but are not shown yet.`;
}

// showPlace takes the reply about the user who was looked for, if there is one.
export function showPlace(user, rank) {
  byId("found").hidden = !user;
  // The isolates keep a name that is written right to left from reordering the sentence.
  const name = `\u2068${rank?.entry?.nickname || user}\u2069`;
  const share = rank?.top_percent <= 50 ? `, in the top ${formatCount(rank.top_percent)}%` : "";
  setText(byId("place"), rank?.entry
    ? `${name} is ranked ${formatCount(rank.entry.rank)} of ${formatCount(rank.total)}${share}`
    : `Looking for ${name}`);
}

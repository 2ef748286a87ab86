// Says what the table is: whose, how current, and whether frozen.

import { now } from "./clock.js";
import { byId, setText } from "./dom.js";
import { durationFormat, formatCount, formatSchedule, formatTime, isolate, joinFacts, nameOf } from "./format.js";
import { describePeriod } from "./periods.js";

const connections = { connecting: "Connecting", live: "Live", lost: "Connection lost. Reconnecting…", refused: "" };
const formatSeconds = durationFormat(0);

export function showConnection(state) {
  document.documentElement.dataset.connection = state;
  setText(byId("connection"), connections[state]);
}

// showStatus takes the page on show, if there is one. That says what has begun and ended, by the server's clock.
export function showStatus(contest, { board }, page) {
  document.title = contest.title || contest.contest_id;
  setText(byId("title"), document.title);
  const entries = page && `${formatCount(page.total)} ${page.total === 1 ? "entry" : "entries"}`;
  setText(byId("summary"), joinFacts(
    page?.league && nameOfLeague(page), entries, board.task && `Task ${isolate(board.task)}`, ...describePeriod(contest, page ?? {}), formatSchedule(contest),
    board.as_of && `As of ${formatTime(board.as_of)}`, page?.final && "Final",
  ));
  // "Live" would contradict each of these.
  const frozen = Boolean(page?.state?.frozen && contest.freeze_at);
  document.documentElement.classList.toggle("still", Boolean(frozen || page?.final || board.as_of));
  byId("frozen").hidden = !frozen;
  if (frozen) setText(byId("frozen"), freezeText(formatTime(contest.freeze_at), board.view === "live"));
  showCountdown(contest, page);
}

// nameOfLeague turns the id 2026-W34~gold~000017 into "League gold 17".
function nameOfLeague({ league, tier }) {
  return ["League", tier && isolate(tier), league.split("~").at(-1).replace(/^0+/, "").replace(/of\d+$/, "")].filter(Boolean).join(" ");
}

function freezeText(since, live) {
  return live
    ? `Live view. The public board has been frozen since ${since}.`
    : `Frozen since ${since}. Later scores count, but are not shown yet.`;
}

export function showCountdown(contest, page) {
  if (!page) return;
  byId("countdown").hidden = page.state?.started !== false;
  if (byId("countdown").hidden) return;
  const seconds = Math.max(Math.ceil((Date.parse(contest.starts_at) - now()) / 1000), 0);
  const days = Math.floor(seconds / 86_400);
  setText(byId("countdown"), `Starts in ${days > 1 ? `${formatCount(days)} days` : seconds < 60 ? `${seconds} s` : formatSeconds(seconds)}`);
}

// showPlace takes the page around the user who was looked for, if there is one.
export function showPlace(user, page) {
  const entry = page?.entries.find(({ user_id: id }) => id === user);
  byId("found").hidden = !user;
  byId("to-page").hidden = !entry || page.offset === undefined;
  if (!entry) return setText(byId("place"), `Looking for ${isolate(user)}`);
  if (entry.rank === null) return setText(byId("place"), `${isolate(nameOf(entry))} is listed without a rank`);
  const ranked = page.total - (page.unranked ?? 0);
  const percent = Math.ceil((10_000 * entry.rank) / ranked) / 100;
  const share = page.league ? " in their league" : percent <= 50 ? `, in the top ${formatCount(percent)}%` : "";
  setText(byId("place"), `${isolate(nameOf(entry))} is ranked ${formatCount(entry.rank)} of ${formatCount(ranked)}${share}`);
}

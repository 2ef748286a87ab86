// Says what the table is: whose, how current, and whether frozen.

import { hasPassed, now } from "./clock.js";
import { byId, setText } from "./dom.js";
import { durationFormat, formatCount, isolate, joinFacts, nameOf } from "./format.js";
import { describePeriod } from "./periods.js";
import { describeSchedule, describeTime } from "./times.js";

const connections = { connecting: "Connecting", lost: "Connection lost. Reconnecting…", refused: "" };
const formatSeconds = durationFormat(0);

export const isLost = () => document.documentElement.dataset.connection === "lost";

export function showConnection(state) {
  document.documentElement.dataset.connection = state;
  setText(byId("connection"), connections[state]);
}

// showPhase stands for a connection that works, and says whether the board can still change.
export function showPhase({ board }, page) {
  const phase = phaseOf(board, page);
  document.documentElement.dataset.connection = "live";
  byId("connection").classList.toggle("over", phase !== "Live");
  setText(byId("connection"), phase);
}

// phaseOf returns nothing where a banner or the summary says why the board stands still.
function phaseOf(board, { final, state, period_ends_at: periodEnd }) {
  if (board.as_of) return "";
  if (final) return "Final";
  if (state.ended || hasPassed(periodEnd)) return "Ended";
  return state.started && !state.frozen ? "Live" : "";
}

// showStatus takes the page on show, if there is one. That says what has begun and ended, by the server's clock.
export function showStatus(contest, { board }, page) {
  document.title = contest.title || contest.contest_id;
  setText(byId("title"), document.title);
  const entries = page && `${formatCount(page.total)} ${page.total === 1 ? "entry" : "entries"}`;
  setText(byId("summary"), joinFacts(
    page?.league && nameOfLeague(page), entries, board.division && `Division ${isolate(board.division)}`, board.task && `Task ${isolate(board.task)}`,
    ...describePeriod(contest, page ?? {}), describeSchedule(contest, page?.state),
    page && board.as_of && `As of ${describeTime(contest, board.as_of)}`, page?.final && "Final",
  ));
  const frozen = Boolean(page?.state?.frozen && contest.freeze_at);
  byId("frozen").hidden = !frozen;
  if (frozen) setText(byId("frozen"), freezeText(describeTime(contest, contest.freeze_at), board.view === "live"));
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

// showNoPlace takes back the rank of the user who was looked for. It takes the error that stands in for their page.
export function showNoPlace({ user, board }, { code }) {
  showPlace(user);
  if (code === "entry_not_found") setText(byId("place"), `${isolate(user)} ${board.as_of ? "had no score by then" : "is not on this board"}`);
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

// The board page: follows the view that the address names, and joins the
// controls to the address.

import { addressOf, Refusal } from "./api.js";
import { byId } from "./dom.js";
import { follow } from "./feed.js";
import { listenForKeys } from "./keys.js";
import { explain, explainEmpty, hideNotice, showNotice } from "./notice.js";
import { hidePager, onTurn, showPager } from "./pager.js";
import { choiceOf, periodChoices } from "./periods.js";
import { fillPicker } from "./picker.js";
import { project } from "./projector.js";
import { reveal } from "./reveal.js";
import { onChoice } from "./search.js";
import { setSize } from "./size.js";
import { showConnection, showCountdown, showPlace, showStatus } from "./status.js";
import { clearTable, focusTable, showEntries, showTotals } from "./table.js";
import { onSlide, showTimeline } from "./timeline.js";
import { addressWith, changeView, currentView } from "./view.js";

// The public may export a board of up to so many entries.
const maxPublicExport = 10_000;

let following = new AbortController();
let view, contest, page;
// The total outlasts a view, so that pages can be turned faster than they arrive.
let total;
// Rows slide within a view, and not from one view to another.
let isNewView;
// The user whose row stands out.
let marked;

// start leaves the old rows up until the new view's first page replaces them.
function start({ keepsMoving = false } = {}) {
  following.abort();
  following = new AbortController();
  view = currentView();
  page = undefined;
  isNewView = !keepsMoving;
  const root = document.documentElement;
  root.classList.toggle("bare", view.bare);
  root.classList.toggle("presenting", view.screenSeconds > 0 || view.reveal !== null);
  root.dataset.theme = view.theme;
  setSize(view.size);
  showConnection("connecting");
  if (view.reveal !== null) return reveal(view, following.signal);
  showPlace(view.user);
  if (view.user) hidePager();
  else if (total !== undefined) showPager(view, total);
  follow(view, following.signal, { page: showPage, divisions: showDivisions, totals: showTotals, error: showError });
  if (view.screenSeconds) project(view, following.signal, () => total, (number) => turnTo(number, { small: true }));
}

function showDivisions(divisions) {
  fillPicker(byId("division"), "All divisions", divisions.map((value) => ({ value, label: value })), view.board.division);
}

function showContest(settings) {
  contest = settings;
  fillPicker(byId("period"), "All time", periodChoices(contest), view.board.period || (page?.league ? choiceOf(contest, page) : ""));
  byId("controls").hidden = false;
  showStatus(contest, view, page);
}

function showPage(next, settings) {
  page = next;
  total = page.total;
  showConnection("live");
  showContest(settings);
  showPlace(view.user, page);
  showTimeline(view, contest, page);
  showLinks();
  if (!view.user) showPager(view, total);

  if (page.entries.length > 0) {
    hideNotice();
    if (isNewView) marked = view.user || page.entries[view.row - 1]?.user_id;
    showEntries(contest, page.entries, { marked, isNewView });
    isNewView = false;
  } else {
    clearTable();
    showNotice(...explainEmpty(view, page));
  }
}

function showLinks() {
  byId("project").href = addressWith({ projector: "true", user: "", page: "", row: "", timeline: "" });
  byId("download").href = addressOf(`${view.path}/export`, { ...view.board, league: page.league, bom: true });
  byId("download").hidden = total > maxPublicExport && !view.board.key;
  byId("links").hidden = false;
}

// showError keeps the rows through an outage, but not once the service says
// that they are gone or are not this visitor's to see.
function showError(error, settings) {
  const refused = error instanceof Refusal && (error.status < 429 || error.code.startsWith("board_"));
  showConnection(refused ? "refused" : "lost");
  if (page && !refused) return;
  page = total = undefined;
  if (settings) showContest(settings);
  clearTable();
  hidePager();
  byId("links").hidden = true;
  if (refused) showNotice(...explain(error, view));
  else showNotice("The server does not answer", "The board will appear here when it does.");
}

function go(changes, how) {
  changeView({ page: "", row: "", ...changes }, how);
  start();
}

function turnTo(number, how, row = "") {
  go({ user: "", page: number > 1 ? number : "", row }, how);
}

// showPosition turns to the page of the entry that is so far down the board, counting from 1.
function showPosition(position) {
  turnTo(Math.ceil(position / view.limit), {}, ((position - 1) % view.limit) + 1);
}

byId("period").addEventListener("change", ({ target }) => go({ period: target.value || (contest.league_size && "all"), as_of: "", league: "" }));
byId("division").addEventListener("change", ({ target }) => go({ division: target.value, league: "" }));
byId("show-timeline").addEventListener("click", () => go({ timeline: view.timeline ? "" : "true", as_of: "" }));
// These two buttons then disappear, and would take the focus with them.
byId("leave").addEventListener("click", () => {
  go({ user: "" });
  focusTable();
});
byId("to-page").addEventListener("click", () => {
  showPosition(page.offset + page.entries.findIndex((entry) => entry.user_id === view.user) + 1);
  focusTable();
});
onChoice((user) => go({ user }));
onTurn((number) => turnTo(number), showPosition);
onSlide((time) => {
  changeView({ as_of: time, timeline: "true", page: "", row: "" }, { small: true });
  start({ keepsMoving: true });
});
listenForKeys();
addEventListener("popstate", () => start());
addEventListener("online", () => document.hidden || start());
// Over HTTP/1.1 a browser opens six connections to a server, so six streams in
// background tabs would stall the next.
document.addEventListener("visibilitychange", () => (document.hidden ? following.abort() : start()));
setInterval(() => showCountdown(contest, page), 250);
if (!document.hidden) start();

// The board page: follows the view that the address names, and joins the
// controls to the address.

import { Refusal } from "./api.js";
import { byId } from "./dom.js";
import { follow } from "./feed.js";
import { listenForKeys } from "./keys.js";
import { explain, hideNotice, showNotice } from "./notice.js";
import { hidePager, onTurn, showPager } from "./pager.js";
import { periodChoices } from "./periods.js";
import { fillPicker } from "./picker.js";
import { showConnection, showPlace, showStatus } from "./status.js";
import { clearTable, showEntries, userIdFor } from "./table.js";
import { changeView, currentView } from "./view.js";

let following = new AbortController();
let view, contest, page;

// start leaves the old rows up until the new view's first page replaces them.
function start() {
  following.abort();
  following = new AbortController();
  view = currentView();
  page = undefined;
  document.documentElement.classList.toggle("bare", view.bare);
  document.documentElement.dataset.theme = view.theme;
  showConnection("connecting");
  showPlace(view.user);
  follow(view, following.signal, { contest: showContest, page: showPage, error: showError });
}

function showContest(settings, divisions) {
  contest = settings;
  fillPicker(byId("period"), "All time", periodChoices(contest), view.period);
  fillPicker(byId("division"), "All divisions", divisions.map((value) => ({ value, label: value })), view.division);
  byId("controls").hidden = false;
  showStatus(contest, view, page);
}

function showPage(next) {
  // Rows slide within a view, and not from one view to another.
  if (!page || next.entries.length === 0) clearTable();
  page = next;
  showConnection("live");
  showStatus(contest, view, page);
  showPlace(view.user, page);
  if (view.user) hidePager();
  else showPager(view, page.total);

  if (page.entries.length > 0) {
    hideNotice();
    showEntries(contest, page.entries, view.user);
  } else if (page.total > 0) {
    showNotice("This page is past the end", "The board has fewer pages.");
  } else {
    showNotice("No scores yet", "They will appear here as they arrive.");
  }
}

// showError keeps the rows through an outage, but not once the service says
// that they are gone or are not this visitor's to see.
function showError(error) {
  const refused = error instanceof Refusal && (error.status < 429 || error.code.startsWith("board_"));
  showConnection(refused ? "refused" : "lost");
  if (page && !refused) return;
  page = undefined;
  clearTable();
  hidePager();
  if (refused) showNotice(...explain(error));
  else showNotice("The server does not answer", "The board will appear here when it does.");
}

function go(changes) {
  changeView({ page: "", ...changes });
  start();
  scrollTo(0, 0);
}

byId("period").addEventListener("change", ({ target }) => go({ period: target.value }));
byId("division").addEventListener("change", ({ target }) => go({ division: target.value }));
byId("leave").addEventListener("click", () => go({ user: "" }));
byId("find").addEventListener("submit", (event) => {
  event.preventDefault();
  go({ user: userIdFor(byId("user").value.trim()) });
});
onTurn((number) => go({ page: number > 1 ? number : "" }));
listenForKeys();
addEventListener("popstate", start);
addEventListener("online", () => document.hidden || start());
// Over HTTP/1.1 a browser opens six connections to a server, so six streams in
// background tabs would stall the next.
document.addEventListener("visibilitychange", () => (document.hidden ? following.abort() : start()));
// A freeze begins when its time comes, with no word from the server.
setInterval(() => contest && showStatus(contest, view, page), 1000);
if (!document.hidden) start();

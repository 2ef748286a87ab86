// Holds the award ceremony on the page. It only reads, and the address says how
// many cells are open, so that a reload comes back to the same moment.

import { getJSON, Refusal } from "./api.js";
import { Ceremony } from "./ceremony.js";
import { hasPassed } from "./clock.js";
import { byId, setText } from "./dom.js";
import { readSettings } from "./feed.js";
import { formatCount, isolate, nameOf } from "./format.js";
import { explain, hideNotice, showNotice } from "./notice.js";
import { showConnection, showStatus } from "./status.js";
import { clearTable, scrollToRow, showEntries } from "./table.js";
import { changeView, concealKey } from "./view.js";

const maxEntries = 2000;
const entriesOfRequest = 200;
// A browser refuses over about 100 changes of the address in 10 s, which a key that is held would make.
const addressMs = 120;

export async function reveal(view, signal) {
  concealKey(); // It sees through the freeze, and the address may be on a projector.
  try {
    const contest = await readSettings(view, signal);
    if (view.board.task) delete contest.min_tasks; // It does not hold on a task's own board.
    const [frozen, live] = await Promise.all(["public", "live"].map((name) => readBoard(view, name, signal)));
    showStatus(contest, view, { total: live.length });
    if (live.length === 0) showNotice("No scores", "There is nothing to reveal.");
    else if (!hasPassed(contest.freeze_at)) showNotice("This contest is not frozen", "The public already sees every score, so there is nothing to reveal.");
    else hold(view, signal, contest, () => new Ceremony(contest, frozen, live));
  } catch (error) {
    if (signal.aborted) return;
    clearTable();
    showNotice(...(error instanceof Refusal ? explain(error, view) : ["The server does not answer", "Reload this page when it does."]));
  }
  showConnection("refused"); // Nothing more is read, so there is no connection to speak of.
}

async function readBoard({ path, board }, view, signal) {
  const entries = [];
  for (let cursor = ""; cursor !== undefined; ) {
    const page = await getJSON(`${path}/leaderboard`, { ...board, view, tasks: true, limit: entriesOfRequest, cursor }, signal);
    if (page.total > maxEntries) throw new Refusal({ detail: `A ceremony takes up to ${formatCount(maxEntries)} entries. Choose a division.` });
    entries.push(...page.entries);
    cursor = page.next_cursor;
  }
  return entries;
}

function hold(view, signal, contest, begin) {
  let ceremony = begin();
  let timer;
  const goTo = (step, isNewView = false) => {
    if (step < ceremony.opened) ceremony = begin();
    while (ceremony.opened < Math.min(step, ceremony.total)) ceremony.openNext();
    const { next, last, opened, total } = ceremony;
    showEntries(contest, ceremony.entries(), { marked: last?.user, isNewView });
    scrollToRow((next ?? ceremony.entries()[0]).user_id, isNewView ? "instant" : "smooth");
    const progress = next ? `${formatCount(opened)} of ${formatCount(total)} opened. Next: ${isolate(nameOf(next))}` : "The final standing";
    setText(byId("opened"), ceremony.isJudged ? progress : `${progress}. Some submissions are still being judged: reload when they are done.`);
    byId("close-cell").ariaDisabled = String(opened === 0);
    byId("open-cell").ariaDisabled = String(!next);
    timer ??= setTimeout(() => {
      timer = undefined;
      changeView({ reveal: String(ceremony.opened) }, { small: true });
    }, addressMs);
  };
  hideNotice();
  byId("ceremony").hidden = false;
  byId("open-cell").addEventListener("click", () => goTo(ceremony.opened + 1), { signal });
  byId("close-cell").addEventListener("click", () => goTo(ceremony.opened - 1), { signal });
  // A button that kept the focus after a click would take Space and Enter for itself.
  addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault(), { signal });
  goTo(view.reveal, true);
}

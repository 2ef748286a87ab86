// Keeps the table in step with a page. A user keeps their row from one page to
// the next, which is what lets it move, and lets a visitor select its text.

import { byId, element, setText, tableCell } from "./dom.js";
import { showEndsOfNames } from "./frame.js";
import { headings } from "./headings.js";
import { layoutOf } from "./layout.js";
import { describeMarks } from "./legend.js";
import { flash, slide } from "./motion.js";
import { rankCell, scoreCells, whoCell } from "./row.js";
import { describeRules } from "./rules.js";
import { bringIntoSight, centre } from "./sight.js";
import { changeView, currentView } from "./view.js";
import { fitColumns, fitGrownColumns } from "./size.js";

const standing = byId("standing");
const body = standing.querySelector("tbody");
const newRow = () => Object.assign(element("tr"), { role: "row" });
const head = standing.querySelector("thead").appendChild(newRow());
// It stands above the first unranked entry of a page.
const divider = Object.assign(newRow(), { className: "divider" });
divider.append(tableCell("td", "cell", "", element("span", "", "Unranked")));

// By user id, {node, entry, text}, where text is what the row was drawn from.
let rows = new Map();
let layout;
let layoutText;
let totals = new Map();
// It is the contest, the entries and the marked user that were drawn last.
let shown;

export function clearTable() {
  if (standing.contains(document.activeElement)) byId("title").focus();
  rows = new Map();
  body.replaceChildren();
  shown = undefined;
  standing.hidden = byId("rules").hidden = byId("legend").hidden = byId("no-totals").hidden = true;
}

// shownTable returns {contest, entries, totals}, unless there are no rows.
export const shownTable = () => shown && { ...shown, totals };

export function focusTable() {
  (standing.hidden ? byId("title") : standing).focus({ preventScroll: true });
}

// showEntries makes the row of the user marked stand out, and in a new view brings it into sight.
export function showEntries(contest, entries, { marked, isNewView }) {
  shown = { contest, entries, marked };
  layout = layoutOf(contest, entries, currentView());
  showNote("rules", describeRules(contest, layout));
  showNote("legend", describeMarks(layout, entries));
  const text = JSON.stringify(layout);
  const isNewLayout = text !== layoutText;
  layoutText = text;
  if (isNewLayout) drawHeadings();
  standing.hidden = false;
  slide(body, isNewView, () => {
    rows = new Map(entries.map((entry) => [entry.user_id, updateRow(rows.get(entry.user_id), entry, isNewLayout, isNewView)]));
    for (const [id, { node }] of rows) node.ariaCurrent = id === marked ? "true" : null;
    const nodes = [...rows.values()].map(({ node }) => node);
    const firstUnranked = entries.findIndex(({ rank }) => rank === null);
    if (firstUnranked >= 0) nodes.splice(firstUnranked, 0, divider);
    keepingFocus(() => keepingSelection(() => arrange(nodes)));
  });
  if (isNewView || isNewLayout) fitColumns();
  else fitGrownColumns();
  showEndsOfNames();
  if (isNewView) bringIntoSight(standing, rows.get(marked)?.node);
}

function showNote(id, text) {
  setText(byId(id), text);
  byId(id).hidden = !text;
}

// scrollToRows shows a user's row, and another's too if there is room for both. It reports whether there is.
export function scrollToRows(id, otherID, behavior) {
  return centre(standing, rows.get(id).node, rows.get(otherID).node, behavior);
}

// showTotals takes the reply of the route tasks, or nothing if that could not be read.
export function showTotals(tasks) {
  byId("no-totals").hidden = Boolean(tasks) || standing.hidden;
  totals = new Map(tasks?.map((task) => [task.id, task]));
  if (layout) drawHeadings();
  fitGrownColumns();
}

// drawHeadings keeps the focus on the button of the same group.
function drawHeadings() {
  const focused = head.querySelector("button:focus")?.value;
  head.replaceChildren(...headings(layout, totals));
  divider.firstChild.colSpan = head.childElementCount;
  [...head.querySelectorAll("button")].find(({ value }) => value === focused)?.focus({ preventScroll: true });
}

head.addEventListener("click", ({ target }) => {
  const group = target.closest("button")?.value;
  if (!group) return;
  const { open } = currentView();
  changeView({ open: open.includes(group) ? open.filter((other) => other !== group) : [...open, group] }, { small: true });
  showEntries(shown.contest, shown.entries, { marked: shown.marked, isNewView: false });
});

// arrange moves only the rows that are out of place.
function arrange(nodes) {
  const wanted = new Set(nodes);
  for (const node of [...body.children]) if (!wanted.has(node)) node.remove();
  let next = body.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else body.insertBefore(node, next);
  }
}

// A browser takes the focus from a row that is moved.
function keepingFocus(change) {
  const row = body.querySelector("tr:focus");
  change();
  if (row && row !== document.activeElement) (row.isConnected ? row : standing).focus({ preventScroll: true });
}

// A browser forgets a selection in a node that is moved.
function keepingSelection(change) {
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = getSelection();
  change();
  if (!isCollapsed && body.contains(anchorNode) && body.contains(focusNode)) {
    getSelection().setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  }
}

function updateRow(old, entry, isNewLayout, isNewView) {
  const text = JSON.stringify({ ...entry, rank: 0 });
  const same = (...fields) => old && fields.every((field) => old.entry[field] === entry[field]);
  const node = old?.node ?? newRow();
  if (!old) {
    node.dataset.user = entry.user_id;
    node.append(element("td"), element("td"));
  }
  const [rank, who, ...scores] = node.children;
  if (isNewLayout || !same("rank", "score")) rank.replaceWith(rankCell(entry, layout));
  // A new cell would load its photo again.
  if (!same("nickname", "avatar_url")) who.replaceWith(whoCell(entry));
  if (isNewLayout || text !== old?.text) {
    for (const cell of scores) cell.remove();
    node.append(...scoreCells(entry, layout));
  }
  const hasSameSums = JSON.stringify(old?.entry.tiebreaks ?? {}) === JSON.stringify(entry.tiebreaks ?? {});
  if (old && !isNewView && !(same("score", "penalty") && hasSameSums)) flash(node);
  return { node, entry, text };
}

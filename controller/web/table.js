// Keeps the table in step with a page. A user keeps their row from one page to
// the next, which is what lets it move, and lets a visitor select its text.

import { byId, element } from "./dom.js";
import { durationFormat, scoreFormat } from "./format.js";
import { headings } from "./headings.js";
import { flash, slide } from "./motion.js";
import { rankCell, scoreCells, whoCell } from "./row.js";
import { currentView } from "./view.js";
import { fitColumns } from "./size.js";

// More tasks than this, such as one for each match, cannot be read as columns.
const maxTaskColumns = 60;
const naturally = new Intl.Collator(undefined, { numeric: true }).compare;

const standing = byId("standing");
const body = standing.querySelector("tbody");
const newRow = () => Object.assign(element("tr"), { role: "row" });
const head = standing.querySelector("thead").appendChild(newRow());

// By user id, {node, entry, text}, where text is what the row was drawn from.
let rows = new Map();
let layout;
let layoutText;
let totals = new Map();

export function clearTable() {
  if (document.activeElement === standing) byId("title").focus();
  rows = new Map();
  body.replaceChildren();
  standing.hidden = true;
}

export function focusTable() {
  (standing.hidden ? byId("title") : standing).focus({ preventScroll: true });
}

// showEntries makes the row of the user marked stand out, and in a new view brings it into sight.
export function showEntries(contest, entries, { marked, isNewView }) {
  layout = layoutOf(contest, entries);
  const text = JSON.stringify([layout, contest.decimals]);
  const isNewLayout = text !== layoutText;
  layoutText = text;
  if (isNewLayout) drawHeadings();
  standing.hidden = false;
  slide(body, isNewView, () => {
    rows = new Map(entries.map((entry) => [entry.user_id, updateRow(rows.get(entry.user_id), entry, isNewLayout, isNewView)]));
    for (const [id, { node }] of rows) node.ariaCurrent = id === marked ? "true" : null;
    keepingSelection(() => arrange([...rows.values()].map(({ node }) => node)));
  });
  if (isNewView || isNewLayout) fitColumns();
  if (!isNewView) return;
  standing.scrollTo(0, 0);
  if (self === top) scrollTo(0, 0);
  scrollToRow(marked);
}

export function scrollToRow(id, behavior = "instant") {
  const node = rows.get(id)?.node;
  if (!node) return;
  // These are where the row will be once it has stopped sliding. In a frame,
  // scrollIntoView would also scroll the page around it.
  const middle = node.offsetTop + node.offsetHeight / 2;
  if (standing.scrollHeight > standing.clientHeight) standing.scrollTo({ top: middle - standing.clientHeight / 2, behavior });
  else scrollTo({ top: scrollY + standing.getBoundingClientRect().top + middle - innerHeight / 2, behavior });
}

// showTotals takes the reply of the route tasks.
export function showTotals(tasks) {
  totals = new Map(tasks.map((task) => [task.id, task]));
  if (layout) drawHeadings();
  fitColumns();
}

function drawHeadings() {
  head.replaceChildren(...headings(layout, totals));
}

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

// A browser forgets a selection in a node that is moved.
function keepingSelection(change) {
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = getSelection();
  change();
  if (!isCollapsed && body.contains(anchorNode) && body.contains(focusNode)) {
    getSelection().setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  }
}

function layoutOf(contest, entries) {
  const { times, tasks: showsTasks } = currentView();
  const icpc = contest.operator === "icpc";
  return {
    tasks: showsTasks ? columnsOf(contest, entries) : [],
    penalty: icpc || entries.some((entry) => entry.penalty !== 0),
    icpc,
    times,
    lowerWins: contest.order === "asc",
    formatScore: (times ? durationFormat : scoreFormat)(contest.decimals),
  };
}

// columnsOf lists the contest's own tasks, and then any others that the entries have:
// first those of task_order, and then the rest by name.
function columnsOf({ tasks: listed = [], task_order: order = [] }, entries) {
  const others = new Set(entries.flatMap((entry) => Object.keys(entry.tasks ?? {})));
  for (const { id } of listed) others.delete(id);
  const placeOf = (id) => (order.includes(id) ? order.indexOf(id) : order.length);
  const unlisted = [...others].filter(Boolean).sort((a, b) => placeOf(a) - placeOf(b) || naturally(a, b));
  const named = [...listed, ...unlisted.map((id) => ({ id }))]
    .map(({ id, label, title, color }) => ({ id, label: label || id, title, color, isListed: !others.has(id) }));
  if (named.length > maxTaskColumns) return listed.length > maxTaskColumns ? [] : named.slice(0, listed.length);
  // Scores without a task get a column only beside others; alone they are the total.
  return named.length > 0 && others.has("") ? [...named, { id: "", label: "Other" }] : named;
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
  if (old && !isNewView && !same("score", "penalty")) flash(node);
  return { node, entry, text };
}

// Keeps the table in step with a page. A user keeps their row from one page to
// the next, which is what lets it move.

import { byId, element } from "./dom.js";
import { durationFormat, scoreFormat } from "./format.js";
import { flash, slide } from "./motion.js";
import { headings, rankCell, scoreCells, whoCell } from "./row.js";
import { currentView } from "./view.js";

// More tasks than this, such as one for each match, cannot be read as columns.
const maxTaskColumns = 40;
const naturally = new Intl.Collator(undefined, { numeric: true }).compare;

const standing = byId("standing");
const body = standing.querySelector("tbody");
const newRow = () => Object.assign(element("tr"), { role: "row" });
const head = standing.querySelector("thead").appendChild(newRow());

// By user id, {node, entry, who}.
let rows = new Map();

export function clearTable() {
  rows = new Map();
  body.replaceChildren();
  standing.hidden = true;
}

// showEntries marks the row of the user id found, if there is one.
export function showEntries(contest, entries, found) {
  const layout = layoutOf(contest, entries);
  const first = rows.size === 0;
  standing.hidden = false;
  slide(body, () => {
    head.replaceChildren(...headings(layout));
    rows = new Map(entries.map((entry) => [entry.user_id, updateRow(rows.get(entry.user_id), entry, layout)]));
    for (const [id, { node }] of rows) node.ariaCurrent = id === found ? "true" : null;
    body.replaceChildren(...[...rows.values()].map(({ node }) => node));
  });
  // In a frame this would also scroll the page around it.
  if (first && self === top) rows.get(found)?.node.scrollIntoView({ block: "nearest" });
}

// userIdFor takes a nickname that is on show for its user's id. The API finds
// only ids, so any other text has to be one.
export function userIdFor(text) {
  if (rows.has(text)) return text;
  const named = [...rows.values()].find(({ entry }) => entry.nickname?.toLowerCase() === text.toLowerCase());
  return named?.entry.user_id ?? text;
}

function layoutOf(contest, entries) {
  const tasks = new Set(entries.flatMap((entry) => Object.keys(entry.tasks ?? {})));
  const named = [...tasks].filter(Boolean).sort(naturally);
  const icpc = contest.operator === "icpc";
  return {
    // Scores without a task get a column only beside others; alone they are the total.
    tasks: named.length === 0 || named.length > maxTaskColumns ? [] : named.concat(tasks.has("") ? [""] : []),
    penalty: icpc || entries.some((entry) => entry.penalty !== 0),
    icpc,
    formatScore: (currentView().times ? durationFormat : scoreFormat)(contest.decimals),
  };
}

function updateRow(old, entry, layout) {
  const same = (...fields) => fields.every((field) => old.entry[field] === entry[field]);
  const node = old?.node ?? newRow();
  // A new cell would load its photo again.
  const who = old && same("nickname", "avatar_url") ? old.who : whoCell(entry);
  node.dataset.user = entry.user_id;
  node.replaceChildren(rankCell(entry), who, ...scoreCells(entry, layout));
  if (old && !same("score", "penalty")) flash(node);
  return { node, entry, who };
}

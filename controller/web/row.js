// The cells of the table's rows. A layout is {tasks, penalty, icpc, times, lowerWins,
// formatScore}: the task columns, whether there is a penalty column, and how scores read.

import { element, tableCell } from "./dom.js";
import { formatCount, nameOf } from "./format.js";
import { photo } from "./photo.js";

const medals = 3;

export function rankCell({ rank, score, isAbsent }, { lowerWins }) {
  const badge = element("span", "", formatCount(rank));
  if (rank <= medals && !isAbsent && (lowerWins || score !== 0)) badge.dataset.medal = rank;
  return tableCell("td", "cell", "rank", badge);
}

// Names are in bdi, so that one written right to left cannot reorder its row.
export function whoCell(entry) {
  const name = nameOf(entry);
  const names = element("span", "names");
  names.append(element("bdi", "nickname", name));
  if (name !== entry.user_id) names.append(" ", element("bdi", "id", entry.user_id));
  const who = element("div");
  who.append(photo(entry), names);
  return tableCell("th", "rowheader", "who", who);
}

export function scoreCells(entry, layout) {
  // In an object, a task named "constructor" would always be found.
  const results = new Map(Object.entries(entry.tasks ?? {}));
  return [
    tableCell("td", "cell", "score", entry.isAbsent ? "–" : layout.formatScore(entry.score)),
    ...(layout.penalty ? [tableCell("td", "cell", "penalty", formatCount(entry.penalty))] : []),
    ...layout.tasks.map((task) => tableCell("td", "cell", "task", taskResult(task, results.get(task.id), layout))),
  ];
}

function taskResult({ label, isListed }, result, { icpc, lowerWins, formatScore }) {
  if (!result) return element("div", "cell untried");
  const { score, penalty, attempts, pending, first, isNext } = result;
  const node = element("div", "cell");
  const facts = [`${attempts} ${attempts === 1 ? "attempt" : "attempts"}`, penalty && `penalty ${penalty}`, pending && `${pending} pending`, first && "first to solve"];
  node.title = `${label}: ${facts.filter(Boolean).join(", ")}`;
  node.append(element("bdi", "label", label));
  if (attempts > 0) node.append(element("span", "", `${first ? "★" : ""}${icpc ? verdict(result) : formatScore(score)}`));
  if (pending) node.append(element(attempts > 0 ? "small" : "span", "", `?${pending}`));
  else if (icpc && score > 0) node.append(element("small", "", formatCount(penalty)));

  if (pending) node.classList.add("pending");
  else if (first) node.classList.add("first");
  else if (icpc || (isListed && !lowerWins)) node.classList.add(score > 0 ? "good" : "bad");
  node.classList.toggle("next", Boolean(isNext));
  return node;
}

// verdict follows the usual notation: + at once, +2 after two rejections, −2 unsolved.
function verdict({ score, attempts }) {
  return score > 0 ? `+${attempts > 1 ? attempts - 1 : ""}` : `−${attempts}`;
}

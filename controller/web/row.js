// The cells of the table's rows. A layout is {tasks, penalty, icpc, formatScore}:
// the task columns, whether there is a penalty column, and how scores read.

import { element } from "./dom.js";
import { formatCount } from "./format.js";
import { photo } from "./photo.js";

const medals = 3;
const taskLabel = (task) => task || "Other";

function cell(tag, role, className, ...children) {
  const node = element(tag, className);
  node.role = role;
  node.append(...children);
  return node;
}

export function headings(layout) {
  const heading = (className, title) => Object.assign(cell("th", "columnheader", className), { textContent: title, title });
  return [
    heading("rank", "Rank"),
    heading("who", "Name"),
    heading("score", layout.icpc ? "Solved" : "Score"),
    ...(layout.penalty ? [heading("penalty", "Penalty")] : []),
    ...layout.tasks.map((task) => heading("task", taskLabel(task))),
  ];
}

export function rankCell({ rank }) {
  const badge = element("span", "", formatCount(rank));
  if (rank <= medals) badge.dataset.medal = rank;
  return cell("td", "cell", "rank", badge);
}

// Names are in bdi, so that one written right to left cannot reorder its row.
export function whoCell(entry) {
  const names = element("span", "names");
  names.append(element("bdi", "nickname", entry.nickname || entry.user_id));
  if (entry.nickname) names.append(element("bdi", "id", entry.user_id));
  const who = element("div");
  who.append(photo(entry), names);
  return cell("th", "rowheader", "who", who);
}

export function scoreCells(entry, layout) {
  const number = (className, textContent) => Object.assign(cell("td", "cell", className), { textContent });
  // In an object, a task named "constructor" would always be found.
  const results = new Map(Object.entries(entry.tasks ?? {}));
  return [
    number("score", layout.formatScore(entry.score)),
    ...(layout.penalty ? [number("penalty", formatCount(entry.penalty))] : []),
    ...layout.tasks.map((task) => cell("td", "cell", "task", taskResult(task, results.get(task), layout))),
  ];
}

function taskResult(task, result, { icpc, formatScore }) {
  if (!result) return element("div", "cell untried");
  const { score, penalty, attempts } = result;
  const node = element("div", "cell");
  node.title = `${taskLabel(task)}: ${attempts} ${attempts === 1 ? "attempt" : "attempts"}${penalty ? `, penalty ${penalty}` : ""}`;
  node.append(element("bdi", "label", taskLabel(task)), element("span", "", icpc ? verdict(result) : formatScore(score)));
  if (icpc && score > 0) node.append(element("small", "", formatCount(penalty)));
  if (icpc) node.classList.add(score > 0 ? "good" : "bad");
  return node;
}

// verdict follows the usual notation: + at once, +2 after two rejections, −2 unsolved.
function verdict({ score, attempts }) {
  return score > 0 ? `+${attempts > 1 ? attempts - 1 : ""}` : `−${attempts}`;
}

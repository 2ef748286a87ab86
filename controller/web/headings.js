// The table's headings. layout.js says what a layout is.

import { element, tableCell } from "./dom.js";
import { formatCount } from "./format.js";
import { classOf } from "./row.js";

const heading = (className, ...children) => tableCell("th", "columnheader", className, ...children);

// headings takes the totals of the listed tasks by id, or as many as have arrived.
export function headings(layout, totals) {
  return [
    heading("rank", "Rank"),
    heading("who", "Name"),
    heading("score", layout.icpc ? "Solved" : layout.times ? "Time" : "Score"),
    ...(layout.penalty ? [heading("penalty", "Penalty")] : []),
    ...layout.sums.map(({ label }) => heading("tiebreak", element("bdi", "", label))),
    ...layout.tasks.map((task) => (task.parts ? groupHeading(task) : taskHeading(task, totals.get(task.id), layout))),
  ];
}

function groupHeading(group) {
  const button = Object.assign(element("button"), { type: "button", value: group.label });
  button.ariaExpanded = String(group.isOpen);
  button.title = `${group.label}: ${group.isOpen ? "hide" : "show"} its parts`;
  button.append(element("bdi", "label", group.label));
  return heading(classOf(group), button);
}

function taskHeading(task, total, { formatScore }) {
  const { label, title, color, isListed, full_score: full } = task;
  const name = element("bdi", "label", label);
  if (color) name.style.setProperty("--task", color);
  const node = heading(classOf(task), name);
  const facts = [title || label];
  if (full !== undefined) facts.push(`full score ${formatScore(full)}`);
  // A total keeps its line while it is unknown, or the rows would jump when it arrives.
  const isCounted = total?.solved !== undefined;
  if (isListed) node.append(element("small", "", isCounted ? `✓${formatCount(total.solved)}` : "\u00a0"));
  if (isCounted) facts.push(`solved by ${formatCount(total.solved)}`, `${formatCount(total.attempts)} attempts`);
  if (task.values || task.decay) node.append(element("small", "", total?.value === undefined ? "\u00a0" : `${formatScore(total.value)} pts`));
  node.title = facts.join(", ");
  return node;
}

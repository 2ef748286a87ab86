// The table's headings. row.js says what a layout is.

import { element, tableCell } from "./dom.js";
import { formatCount } from "./format.js";

const heading = (className, ...children) => tableCell("th", "columnheader", className, ...children);

// headings takes the totals of the listed tasks by id, or as many as have arrived.
export function headings(layout, totals) {
  return [
    heading("rank", "Rank"),
    heading("who", "Name"),
    heading("score", layout.icpc ? "Solved" : layout.times ? "Time" : "Score"),
    ...(layout.penalty ? [heading("penalty", "Penalty")] : []),
    ...layout.tasks.map((task) => taskHeading(task, totals.get(task.id), layout)),
  ];
}

function taskHeading({ label, title, color, isListed }, total, { formatScore }) {
  const name = element("bdi", "label", label);
  if (color) name.style.setProperty("--task", color);
  const node = heading("task", name);
  const facts = [title || label];
  if (isListed) node.append(element("small", "", total ? `✓${formatCount(total.solved)}` : "\u00a0"));
  if (total) facts.push(`solved by ${formatCount(total.solved)}`, `${formatCount(total.attempts)} attempts`);
  if (total?.value !== undefined) node.append(element("small", "", `${formatScore(total.value)} pts`));
  node.title = facts.join(", ");
  return node;
}

// Says what the marks in the table mean, of those that it has.

import { joinFacts } from "./format.js";

export function describeMarks(layout, entries) {
  if (layout.tasks.length === 0) return "";
  const anyCell = (field) => entries.some(({ tasks = {} }) => Object.values(tasks).some((cell) => cell[field]));
  return joinFacts(
    layout.icpc && "+2 solved after 2 rejections, with its penalty in minutes",
    layout.icpc && "−2 unsolved after 2",
    anyCell("pending") && "?1 one result not yet shown",
    !layout.lowerWins && anyCell("first") && "★ first to solve",
    layout.tasks.some(({ isListed }) => isListed) && !layout.isCeremony && "✓3 solved by 3",
  );
}

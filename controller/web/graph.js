// Draws users' totals over time as steps. It is a few lines of SVG, which is
// less than any chart library would add.

import { byId, element } from "./dom.js";
import { formatTime, nameOf, scoreFormatOf } from "./format.js";

const svg = byId("graph").querySelector("svg");
const legend = byId("graph").querySelector("ol");
const marker = shape("line", { class: "marker", y1: 0, y2: "100%" });
// Room for the labels above and below the lines, in pixels.
const [above, below] = [18, 20];

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

// drawGraph takes the reply of the route history, and the first and last time to show.
export function drawGraph(users, [start, end], contest, view) {
  const { width, height } = svg.getBoundingClientRect();
  const scores = users.flatMap(({ points }) => points.map(({ score }) => score));
  const low = scores.reduce((a, b) => Math.min(a, b), 0);
  const high = scores.reduce((a, b) => Math.max(a, b), low + 10 ** -contest.decimals);
  const x = (time) => (Math.min(Math.max(Date.parse(time) - start, 0) / (end - start), 1) * width).toFixed(1);
  const y = (score) => (above + ((high - score) / (high - low)) * (height - above - below)).toFixed(1);
  const formatScore = scoreFormatOf(contest, view);

  const lines = users.map(({ points }, i) => {
    const steps = points.map(({ at, score }) => `H${x(at)}V${y(score)}`).join("");
    const line = shape("path", { class: `line-${i}`, d: steps && `M${x(points[0].at)} ${y(0)}${steps}H${width}` });
    line.append(shape("title", {}, nameOf(users[i])));
    return line;
  });
  svg.replaceChildren(
    ...[low, high].map((score) => shape("line", { x1: 0, x2: width, y1: y(score), y2: y(score) })),
    shape("text", { x: 0, y: y(high) - 5 }, formatScore(high)),
    shape("text", { x: 0, y: height - 4 }, formatTime(start)),
    shape("text", { x: width, y: height - 4, "text-anchor": "end" }, formatTime(end)),
    ...lines.reverse(), // The leader is drawn last, and so on top.
    marker,
  );
  legend.replaceChildren(...users.map((user, i) => {
    const item = element("li", `line-${i}`);
    item.append(element("bdi", "", nameOf(user)));
    item.title = nameOf(user);
    return item;
  }));
}

// markTime takes a share of the graph's width, or null for no mark.
export function markTime(share) {
  marker.setAttribute("visibility", share === null ? "hidden" : "visible");
  for (const name of ["x1", "x2"]) marker.setAttribute(name, `${100 * share}%`);
}

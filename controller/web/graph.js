// Draws users' totals over time as steps. It is a few lines of SVG, which is
// less than any chart library would add.

import { byId, element } from "./dom.js";
import { formatCount, formatMinutes, isTimed, nameOf, scoreFormatOf } from "./format.js";
import { scoreTicks, timeTicks } from "./ticks.js";
import { describeTime } from "./times.js";

const svg = byId("graph").querySelector("svg");
const legend = byId("graph").querySelector("ol");
const readout = byId("readout");
const marker = shape("line", { class: "marker", y1: 0, y2: "100%" });
const pointer = shape("line", { class: "pointer", y1: 0, y2: "100%", visibility: "hidden" });
// These are in pixels: the room above and below the lines, and that for a digit, a time and a line.
const [above, below, digitWidth, timeWidth, laneWidth] = [12, 30, 7, 80, 2];

// It is what was drawn last, with the left edge and the width of the lines.
let drawn;

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

// drawGraph takes the reply of the route history, and the first and last time to show.
export function drawGraph(users, [start, end], contest, view) {
  const { width, height } = svg.getBoundingClientRect();
  const formatScore = scoreFormatOf(contest, view);
  const scores = users.flatMap(({ points }) => points.map(({ score }) => score));
  // Nobody's time is near zero, so an axis from there would press all the lines together.
  const isFromZero = contest.order !== "asc" && !isTimed(contest, view);
  if (isFromZero || scores.length === 0) scores.push(0);
  const ticks = scoreTicks(Math.min(...scores), Math.max(...scores), contest.decimals);
  const [low, high] = [ticks[0], ticks.at(-1)];
  const left = digitWidth * Math.max(...ticks.map((score) => formatScore(score).length)) + 8;
  const x = (time) => left + Math.min(Math.max(time - start, 0) / (end - start), 1) * (width - left);
  const y = (score) => above + ((high - score) / (high - low)) * (height - above - below);
  drawn = { users, start, end, contest, formatScore, left, width: width - left };

  // Lines that reach the same height run side by side there, or the last would hide the others.
  const level = (score) => Math.round(y(score) / laneWidth);
  const levels = users.map(({ points }) => new Set(points.map(({ score }) => level(score))));
  const lane = (i, score) => {
    const sharing = levels.filter((own) => own.has(level(score)));
    return y(score) + laneWidth * (sharing.indexOf(levels[i]) - (sharing.length - 1) / 2);
  };
  const lines = users.map(({ points }, i) => {
    const steps = points.map(({ at, score }) => `H${x(Date.parse(at))}V${lane(i, score)}`).join("");
    const d = steps && `M${x(Date.parse(points[0].at))} ${isFromZero ? y(0) : lane(i, points[0].score)}${steps}H${width}`;
    return shape("path", { class: `line-${i}`, d });
  });
  const axes = [
    ...ticks.flatMap((score) => [
      shape("line", { x1: left, x2: width, y1: y(score), y2: y(score) }),
      shape("text", { class: "of-score", x: left - 6, y: y(score) + 4 }, formatScore(score)),
    ]),
    ...timeTicks(contest, start, end, Math.max((width - left) / timeWidth, 2)).flatMap(({ time, label }) => [
      shape("line", { x1: x(time), x2: x(time), y1: above, y2: height - below + 12 }),
      shape("text", { class: "of-time", x: Math.min(x(time), width - (digitWidth * label.length) / 2 + 12), y: height - 4 }, label),
    ]),
  ];
  // The leader is drawn last, and so on top.
  svg.replaceChildren(...(users.length > 0 ? axes : []), ...lines.reverse(), marker, pointer);
  legend.replaceChildren(...users.map((user, i) => keyOf("li", user, i)));
  if (users.length === 0) hideValues();
}

function keyOf(tag, user, i) {
  const item = element(tag, `key line-${i}`);
  item.append(element("bdi", "", nameOf(user)));
  return item;
}

function place(line, share) {
  line.setAttribute("visibility", share === null ? "hidden" : "visible");
  if (drawn) for (const name of ["x1", "x2"]) line.setAttribute(name, drawn.left + share * drawn.width);
}

// markTime takes a share of the graph's width, or null for no mark.
export const markTime = (share) => place(marker, share);

function showValues({ clientX }) {
  if (!drawn?.users.length) return;
  const { users, start, end, contest, formatScore, left, width } = drawn;
  const share = Math.min(Math.max((clientX - svg.getBoundingClientRect().left - left) / width, 0), 1);
  const time = start + share * (end - start);
  const formatPenalty = contest.operator === "atcoder" ? formatMinutes : formatCount;
  readout.replaceChildren(element("p", "", describeTime(contest, time)), ...users.map((user, i) => {
    const point = user.points.findLast(({ at }) => Date.parse(at) <= time);
    const item = keyOf("p", user, i);
    item.append(element("span", "", point ? formatScore(point.score) + (point.penalty ? ` (${formatPenalty(point.penalty)})` : "") : "–"));
    return item;
  }));
  readout.hidden = false;
  // It stands on the side of the pointer that has more room.
  const wanted = left + share * width + (share > 0.5 ? -readout.offsetWidth - 12 : 12);
  readout.style.left = `${Math.max(Math.min(wanted, left + width - readout.offsetWidth), 0)}px`;
  place(pointer, share);
}

function hideValues() {
  readout.hidden = true;
  place(pointer, null);
}

svg.addEventListener("pointerdown", showValues);
svg.addEventListener("pointermove", showValues);
svg.addEventListener("pointerleave", hideValues);

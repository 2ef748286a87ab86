// The size of the page, in which everything follows the root's font, and whether its rows are cards.

import { byId } from "./dom.js";

// A presentation grows with any screen that is larger than this one.
const [plainWidth, plainHeight] = [1280, 720];
// An audience can still read this share of that size.
const smallestShare = 0.8;
const phone = matchMedia("(max-width: 36rem)");
const root = document.documentElement;
const standing = byId("standing");
let wantedPercent = 100;

const isCutOff = () => root.classList.contains("presenting") && standing.scrollWidth > standing.clientWidth;
const resize = (percent) => (root.style.fontSize = `${percent}%`);

export function setSize(percent) {
  wantedPercent = percent;
  fitColumns();
}

// fitColumns shrinks a presentation until all its columns show, since an audience cannot scroll.
// If that would take type too small to read, each row's cells go under its name instead.
export function fitColumns() {
  const { scrollTop } = standing;
  const [isBare, isPresenting] = ["bare", "presenting"].map((name) => root.classList.contains(name));
  const growth = isPresenting && !isBare ? Math.max(Math.min(innerWidth / plainWidth, innerHeight / plainHeight), 1) : 1;
  const wanted = wantedPercent * growth;
  const smallest = Math.min(wanted, 100 * Math.max(smallestShare * growth, 1));
  standing.classList.toggle("cards", phone.matches && !isBare);
  resize(wanted);
  // Smaller type is better than names of several lines, which leave room for few rows.
  standing.classList.add("unwrapped");
  for (let percent = wanted; isCutOff() && percent > smallest; resize(percent)) {
    percent = Math.max(percent * Math.min(standing.clientWidth / standing.scrollWidth, 0.98), smallest);
  }
  standing.classList.remove("unwrapped");
  if (isCutOff()) {
    standing.classList.add("cards");
    resize(Math.max(smallestShare * wanted, smallest));
  }
  if (standing.scrollTop !== scrollTop) standing.scrollTop = scrollTop;
}

// fitGrownColumns leaves a table that still fits alone, or its size would change with every score.
export function fitGrownColumns() {
  if (isCutOff()) fitColumns();
}

addEventListener("resize", fitColumns);

// The size of the page, in which everything follows the root's font.

import { byId } from "./dom.js";

const smallestPercent = 40;
const root = document.documentElement;
const standing = byId("standing");
let wantedPercent = 100;

export function setSize(percent) {
  wantedPercent = percent;
  fitColumns();
}

// fitColumns shrinks a presentation until all its columns show, since an audience cannot scroll.
export function fitColumns() {
  let percent = wantedPercent;
  root.style.fontSize = `${percent}%`;
  while (root.classList.contains("presenting") && standing.scrollWidth > standing.clientWidth && percent > smallestPercent) {
    percent *= Math.min(standing.clientWidth / standing.scrollWidth, 0.98);
    root.style.fontSize = `${percent}%`;
  }
}

addEventListener("resize", fitColumns);

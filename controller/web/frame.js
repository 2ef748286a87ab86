// Shows the end of each name that a frame cuts short, since two may differ only there.

import { byId } from "./dom.js";

const maxLetters = 4;

export function showEndsOfNames() {
  if (!document.documentElement.classList.contains("bare")) return;
  const all = [...byId("standing").querySelectorAll(".nickname")];
  const holderOf = (name) => name.closest("div");
  for (const name of all) delete holderOf(name).dataset.end;
  // All are measured before any is changed, so that the table is laid out once.
  const cut = all.filter((name) => name.getBoundingClientRect().bottom > name.parentNode.getBoundingClientRect().bottom + 4);
  for (const name of cut) holderOf(name).dataset.end = [...name.textContent.trim().split(/\s/).at(-1)].slice(-maxLetters).join("");
}

addEventListener("resize", showEndsOfNames);

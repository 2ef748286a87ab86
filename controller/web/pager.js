// The buttons that turn pages, and the form that jumps to a rank or a page.

import { byId, setText } from "./dom.js";
import { formatCount } from "./format.js";

// By button, the page that it leads to, or null.
let targets = {};
let ends = {};

export function showPager({ page, limit }, total) {
  const last = Math.max(Math.ceil(total / limit), 1);
  targets = {
    first: page > 1 ? 1 : null,
    previous: page > 1 ? Math.min(page - 1, last) : null,
    next: page < last ? page + 1 : null,
    last: page !== last ? last : null,
  };
  ends = { page: last, rank: Math.max(total, 1) };
  // A button that is really disabled would drop the keyboard's focus.
  for (const [id, target] of Object.entries(targets)) byId(id).ariaDisabled = String(!target);
  setText(byId("position"), `Page ${formatCount(page)} of ${formatCount(last)}`);
  byId("pager").hidden = byId("jump").hidden = page === 1 && last === 1;
}

export function hidePager() {
  targets = {};
  byId("pager").hidden = byId("jump").hidden = true;
}

// readCount takes a whole number as the page or any locale groups it, as in 50.000. Anything else is 0.
function readCount(text) {
  const ownDigits = Array.from({ length: 10 }, (_, digit) => formatCount(digit));
  const plain = [...text.normalize("NFKC").trim()].map((letter) => (ownDigits.includes(letter) ? ownDigits.indexOf(letter) : letter)).join("");
  return /^\d+(([\s.,'’٬]\d{2,3})*[\s.,'’٬]\d{3})?$/.test(plain) ? Number(plain.replace(/\D/g, "")) : 0;
}

export function onTurn(turnTo, showRank) {
  const box = byId("jump-to");
  box.addEventListener("input", () => box.setCustomValidity(readCount(box.value) > 0 ? "" : "Type a whole number from 1 up."));
  byId("jump").addEventListener("submit", (event) => {
    event.preventDefault();
    const unit = byId("jump-unit").value;
    (unit === "page" ? turnTo : showRank)(Math.min(readCount(box.value), ends[unit]));
  });
  byId("pager").addEventListener("click", ({ target: { id } }) => {
    if (targets[id]) turnTo(targets[id]);
  });
}

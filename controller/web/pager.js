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

export function onTurn(turnTo, showRank) {
  byId("jump").addEventListener("submit", (event) => {
    event.preventDefault();
    const unit = byId("jump-unit").value;
    (unit === "page" ? turnTo : showRank)(Math.min(byId("jump-to").valueAsNumber, ends[unit]));
  });
  byId("pager").addEventListener("click", ({ target: { id } }) => {
    if (targets[id]) turnTo(targets[id]);
  });
}

// The home page: the public contests, each a link to its board.

import { getJSON } from "./api.js";
import { byId, element } from "./dom.js";
import { formatSchedule, hasPassed, joinFacts } from "./format.js";
import { hideNotice, showNotice } from "./notice.js";

const retryMs = 5_000;
const list = byId("contests");
const more = byId("more");
let cursor = "";

function card(contest) {
  const { contest_id: id, title, freeze_at: freeze } = contest;
  const link = Object.assign(element("a"), { href: `contests/${id}/board` });
  link.append(
    element("h2", "", title || id),
    element("p", "", joinFacts(title && `Contest ${id}`, formatSchedule(contest), hasPassed(freeze) && "Frozen")),
  );
  const item = element("li");
  item.append(link);
  return item;
}

async function load() {
  more.hidden = true;
  try {
    const reply = await getJSON("contests", { cursor });
    const cards = reply.contests.map(card);
    list.append(...cards);
    // The button that had the focus is hidden.
    if (cursor) cards[0]?.firstChild.focus();
    cursor = reply.next_cursor;
    more.hidden = !cursor;
    if (list.childElementCount > 0) return hideNotice();
    showNotice("No public contests yet", "Create one with PUT /contests/{id}, or start the server with --demo.");
  } catch {
    showNotice("The server does not answer", "The contests will appear here when it does.");
  }
  setTimeout(load, retryMs);
}

more.addEventListener("click", load);
load();

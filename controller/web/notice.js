// The message that stands in for a list or a board that cannot be shown.

import { byId, setText } from "./dom.js";

const notice = byId("notice");

export function showNotice(heading, detail) {
  setText(notice.querySelector("h2"), heading);
  setText(notice.querySelector("p"), detail);
  notice.hidden = false;
}

export function hideNotice() {
  notice.hidden = true;
}

const explanations = {
  contest_not_found: ["No such contest", "Check the address. If the contest is yet to be created, it will appear here."],
  unauthorized: ["This board needs a key", "Ask the organiser for a link with a valid read key, as in ?key=…"],
  board_building: ["This board is being built", "It will appear here as soon as it is ready."],
  period_dropped: ["This period is no longer kept", "Choose a later one."],
  entry_not_found: ["Not on this board", "No entry here has that user id. Ids must match exactly, capitals included."],
};

// explain returns the heading and detail for a Refusal that a visitor can understand.
export function explain(refusal) {
  return explanations[refusal.code] ?? ["This board cannot be shown", refusal.message];
}

// The message that stands in for a list or a board that cannot be shown.

import { hasPassed } from "./clock.js";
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
  unauthorized: ["This board needs a key", "Ask the organiser for a link with a key, as in ?key=…"],
  wrong_key: ["The key in this link is not valid here", "Check that the link is whole, or ask the organiser for a new one."],
  log_too_long: ["The past of this board cannot be shown", "The contest has too many scores for that."],
  board_building: ["This board is being built", "It will appear here as soon as it is ready."],
  log_trimmed: ["This time is no longer kept", "Choose a later one."],
  period_dropped: ["This period is no longer kept", "Choose a later one."],
  entry_not_found: ["Not on this board", "This user has no entry here. Try another period or division."],
};

// explain returns the heading and detail for a Refusal that a visitor can understand.
export function explain({ status, code, message }, view) {
  const isWrongKey = view.board.key && (status === 401 || status === 403);
  if (code === "entry_not_found" && view.board.as_of) return ["Not on the board by then", "Choose a later time."];
  return explanations[isWrongKey ? "wrong_key" : code] ?? ["This board cannot be shown", message];
}

// explainEmpty returns the same for a page with no entries.
export function explainEmpty({ board }, page) {
  if (page.total > 0) return ["This page is past the end", "The board has fewer pages."];
  if (board.as_of) return ["No scores by then", "Choose a later time."];
  if (page.state.frozen && board.view !== "live") return ["No scores before the freeze", "Later ones will appear here when it ends."];
  if (hasPassed(page.period_ends_at)) return ["No scores in this period", "It has ended."];
  if (page.final || page.state.ended) return ["No scores", "The contest has ended."];
  return ["No scores yet", "They will appear here as they arrive."];
}

// Find me: lists the users who match what is typed, with their ranks, and lets the visitor choose.

import { getJSON } from "./api.js";
import { byId, element, setText } from "./dom.js";
import { formatRank, nameOf } from "./format.js";
import { currentView } from "./view.js";

const typingMs = 150;
const maxNamesakes = 50;
const [input, results, list, note] = ["user", "search-results", "matches", "search-note"].map(byId);

let searching = new AbortController();
let timer;
let matches = [];
let active = -1;

// closeMatches reports whether the list was open.
export function closeMatches() {
  const wasOpen = !results.hidden;
  cancel();
  show([], "");
  return wasOpen;
}

function cancel() {
  clearTimeout(timer);
  searching.abort();
  searching = new AbortController();
}

// search reports whether its matches are on show, and are all that there are.
async function search() {
  cancel();
  const [{ path, board }, { signal }] = [currentView(), searching];
  try {
    const ask = (params) => getJSON(`${path}/search`, { ...board, q: input.value, ...params }, signal);
    const { entries: best, more } = await ask({});
    // One whose whole name has been typed has nothing more to type, so they must not be cut off.
    const whole = more ? (await ask({ whole: true, limit: maxNamesakes })).entries : [];
    const entries = [...new Map([...whole, ...best].map((entry) => [entry.user_id, entry])).values()];
    show(entries, more ? "There may be more. Type more of the name, or the id." : entries.length === 0 ? "Nobody on this board has such a name or id." : "");
    return !more;
  } catch {
    if (!signal.aborted) show([], "The search failed. Try again.");
    return false;
  }
}

function show(entries, text) {
  matches = entries;
  list.replaceChildren(...entries.map((entry, i) => {
    const option = Object.assign(element("li"), { role: "option", id: `match-${i}` });
    option.append(element("span", "place", formatRank(entry.rank)), " ", element("bdi", "name", nameOf(entry)));
    if (nameOf(entry) !== entry.user_id) option.append(" ", element("bdi", "id", entry.user_id));
    return option;
  }));
  setText(note, text);
  list.hidden = entries.length === 0;
  results.hidden = list.hidden && !text;
  input.ariaExpanded = String(!list.hidden);
  // The list ends above the edge of the window, or of a phone's keyboard.
  const room = visualViewport.offsetTop + visualViewport.height - results.getBoundingClientRect().top - note.offsetHeight;
  list.style.setProperty("--room", `${room - 8}px`);
  activate(-1);
}

function activate(index) {
  active = index;
  for (const [i, option] of [...list.children].entries()) option.ariaSelected = String(i === index);
  if (index < 0) return input.removeAttribute("aria-activedescendant");
  input.setAttribute("aria-activedescendant", `match-${index}`);
  // Only the list scrolls, since scrollIntoView could take the box out of sight.
  const { offsetTop, offsetHeight } = list.children[index];
  list.scrollTop = Math.min(Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight), offsetTop);
}

// onChoice calls showUser with the id of the user who was chosen.
export function onChoice(showUser) {
  const choose = ({ user_id: id }) => {
    closeMatches();
    showUser(id);
  };
  input.addEventListener("input", () => {
    cancel();
    activate(-1);
    if (input.value.trim()) timer = setTimeout(search, typingMs);
    else closeMatches();
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || matches.length === 0 || event.isComposing) return;
    event.preventDefault();
    activate(active < 0 && step < 0 ? matches.length - 1 : (active + step + matches.length) % matches.length);
  });
  byId("find").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (active >= 0) return choose(matches[active]);
    // Of several matches none is taken unasked, since even an exact id may be another's nickname.
    if ((await search()) && matches.length === 1) choose(matches[0]);
    else input.focus();
  });
  // The press would otherwise take the focus away, and so close the list before the click.
  results.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => {
    const index = [...list.children].indexOf(target.closest("li"));
    if (index >= 0) choose(matches[index]);
  });
  byId("find").addEventListener("focusout", ({ currentTarget, relatedTarget }) => {
    if (!currentTarget.contains(relatedTarget)) closeMatches();
  });
}

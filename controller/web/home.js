// The home page: the public contests, each a link to its board. Running ones come first.

import { getJSON } from "./api.js";
import { hasPassed } from "./clock.js";
import { byId, element } from "./dom.js";
import { joinFacts } from "./format.js";
import { hideNotice, showNotice } from "./notice.js";
import { keepScroll } from "./scroll.js";
import { describeSchedule } from "./times.js";

const retryMs = 5_000;
const typingMs = 200;
const contestsOfRequest = 1000;
const [list, more, filter] = ["contests", "more", "filter"].map(byId);

// The history keeps how much was loaded, so that Back and a reload return to the same place.
history.scrollRestoration = "manual";
let { requests = 1 } = history.state ?? {};
let loading = new AbortController();
let timer;

function remember() {
  history.replaceState({ ...history.state, requests }, "", filter.value ? `?${new URLSearchParams({ q: filter.value })}` : location.pathname);
}

// Running contests are followed by those to come, the soonest first, and then by those that have ended, the latest first.
function sortKey({ starts_at: start, ends_at: end }) {
  if (hasPassed(end)) return [2, -Date.parse(end)];
  return start && !hasPassed(start) ? [1, Date.parse(start)] : [0, 0];
}

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function hasWords({ contest_id: id, title }, words) {
  return words.every((word) => fold(`${id} ${title}`).includes(fold(word)));
}

function card(contest) {
  const { contest_id: id, title, freeze_at: freeze, ends_at: end } = contest;
  const link = Object.assign(element("a", hasPassed(end) ? "ended" : ""), { href: `contests/${id}/board` });
  link.append(
    Object.assign(element("h2", "", title || id), { dir: "auto" }),
    element("p", "", joinFacts(title && `Contest ${id}`, describeSchedule(contest), hasPassed(freeze) && "Frozen")),
  );
  const item = element("li");
  item.append(link);
  return item;
}

async function load() {
  clearTimeout(timer);
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  try {
    // The server looks for one piece of text, so it gets the longest word, and the others are looked for here.
    const [q, ...words] = filter.value.trim().split(/\s+/).sort((a, b) => b.length - a.length);
    const contests = [];
    let cursor = "";
    for (let n = 0; n < requests && cursor !== undefined; n++) {
      const reply = await getJSON("contests", { q, limit: contestsOfRequest, cursor }, signal);
      contests.push(...reply.contests.filter((contest) => hasWords(contest, words)).map((contest) => ({ contest, key: sortKey(contest) })));
      cursor = reply.next_cursor;
    }
    contests.sort(({ key: a }, { key: b }) => a[0] - b[0] || a[1] - b[1]);
    const scroll = scrollY;
    list.replaceChildren(...contests.map(({ contest }) => card(contest)));
    if (!cursor && document.activeElement === more) list.querySelector("a")?.focus();
    else scrollTo(0, scroll);
    more.hidden = !cursor;
    keepScroll(document.scrollingElement);
    if (contests.length > 0) return hideNotice();
    if (filter.value) return showNotice("No contest matches", cursor ? "Not among the first few thousand, at least." : "Try another part of its title or id.");
    showNotice("No public contests yet", "Create one with PUT /contests/{id}, or start the server with --demo.");
  } catch {
    if (signal.aborted) return;
    showNotice("The server does not answer", "The contests will appear here when it does.");
  }
  timer = setTimeout(load, retryMs);
}

filter.value = new URLSearchParams(location.search).get("q") ?? "";
filter.addEventListener("input", () => {
  requests = 1;
  clearTimeout(timer);
  timer = setTimeout(() => {
    remember();
    load();
  }, typingMs);
});
more.addEventListener("click", () => {
  requests++;
  remember();
  load();
});
load();

// The timeline: a graph of the leaders, and a slider that chooses an earlier minute.

import { getJSON, Refusal, repeat } from "./api.js";
import { findBeginning, firstMinuteOf } from "./beginning.js";
import { now } from "./clock.js";
import { byId, setText } from "./dom.js";
import { drawGraph, markTime } from "./graph.js";
import { describeTime } from "./times.js";

const minuteMs = 60_000;
const historyMs = 15_000;
// A drag asks for a board no more often than this.
const dragMs = 200;
const slider = byId("slider");

let following = new AbortController();
let followed;
// It is all that is known of one board, whatever its time, and is replaced only for another board.
let shown = {};
let isDragged = false;

// showTimeline takes the page on show if there is one. The slider must work without, since it leads back to one.
export function showTimeline(view, contest, page) {
  const hasPast = contest.sources.length === 0 && !contest.partitions;
  const isOpen = view.timeline && hasPast;
  byId("show-timeline").hidden = !hasPast;
  byId("show-timeline").ariaExpanded = String(isOpen);
  byId("timeline").hidden = !isOpen;

  const board = { ...view.board, as_of: "" };
  const name = JSON.stringify(board);
  if (name !== shown.name) shown = { name, users: [], page: {}, hasFailed: false };
  Object.assign(shown, { view, contest, page: page ?? shown.page });
  const wanted = isOpen && JSON.stringify([name, shown.page.state]);
  if (wanted !== followed) {
    following.abort();
    following = new AbortController();
    const { signal } = following;
    followed = wanted;
    if (isOpen) {
      draw();
      repeat(historyMs, signal, async () => document.hidden || readHistory(view.path, board, signal));
    }
  }
  if (isOpen) placeSlider();
}

async function readHistory(path, board, signal) {
  const reply = await getJSON(`${path}/history`, board, signal).catch(() => undefined);
  signal.throwIfAborted();
  Object.assign(shown, { users: reply?.users ?? [], hasFailed: !reply });
  draw();
  const first = firstMinuteOf(shown.users);
  if (shown.contest.starts_at || board.period || first === Infinity || shown.beginning <= first) return;
  const beginning = await findBeginning(path, board, first, signal).catch((error) => {
    // A log that is too long or trimmed will be so the next time too.
    if (error instanceof Refusal && error.status < 429) return first;
    throw error;
  });
  shown.beginning = beginning;
  draw();
}

// span returns the first and the last minute that the board has.
function span() {
  const { view, contest, page, users, beginning = Infinity } = shown;
  const times = (...texts) => texts.filter(Boolean).map(Date.parse);
  const [starts, ends] = [times(contest.starts_at, page.period_starts_at), times(contest.ends_at, page.period_ends_at)];
  const end = Math.min(now(), ...ends, ...times(view.board.view !== "live" && contest.freeze_at));
  const start = starts.length > 0 ? Math.max(...starts) : Math.min(end, beginning, firstMinuteOf(users));
  return [start, start + Math.max(Math.ceil((end - start) / minuteMs), 1) * minuteMs];
}

function draw() {
  byId("no-graph").hidden = !shown.hasFailed;
  drawGraph(shown.users, span(), shown.contest, shown.view);
  placeSlider();
}

// The slider counts minutes from the start. Its far end is the present.
function placeSlider() {
  if (isDragged) return;
  const [start, end] = span();
  const { as_of: asOf } = shown.view.board;
  slider.max = (end - start) / minuteMs;
  slider.value = asOf ? Math.round((Date.parse(asOf) - start) / minuteMs) : slider.max;
  describe(asOf);
}

function describe(time) {
  slider.ariaValueText = time ? describeTime(shown.contest, time) : "Latest";
  setText(slider.nextElementSibling, slider.ariaValueText);
  markTime(time ? slider.value / slider.max : null);
}

// onSlide calls showTime with the time that was chosen, or with "" for the present.
export function onSlide(showTime) {
  const chosen = () => (slider.value === slider.max ? "" : new Date(span()[0] + slider.value * minuteMs).toISOString());
  slider.addEventListener("input", () => {
    describe(chosen());
    if (isDragged) return;
    isDragged = true;
    setTimeout(() => {
      showTime(chosen());
      isDragged = false;
    }, dragMs);
  });
  addEventListener("resize", () => byId("timeline").hidden || draw());
}

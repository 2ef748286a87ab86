// The timeline: a graph of the leaders, and a slider that chooses an earlier minute.

import { getJSON, repeat } from "./api.js";
import { now } from "./clock.js";
import { byId, setText } from "./dom.js";
import { formatTime } from "./format.js";
import { drawGraph, markTime } from "./graph.js";

const minuteMs = 60_000;
const historyMs = 15_000;
// A drag asks for a board no more often than this.
const dragMs = 200;
const slider = byId("slider");

let following = new AbortController();
let followed;
let shown = {};
let isDragged = false;

export function showTimeline(view, contest, page) {
  const hasPast = contest.sources.length === 0 && !contest.partitions;
  const isOpen = view.timeline && hasPast;
  byId("show-timeline").hidden = !hasPast;
  byId("show-timeline").ariaExpanded = String(isOpen);
  byId("timeline").hidden = !isOpen;
  shown = { ...shown, view, contest, page };

  const board = { ...view.board, as_of: "" };
  const wanted = isOpen && JSON.stringify([board, page.state]);
  if (wanted !== followed) {
    following.abort();
    following = new AbortController();
    const { signal } = following;
    followed = wanted;
    shown.users = [];
    if (isOpen) {
      repeat(historyMs, signal, async () => {
        if (!document.hidden) shown.users = (await getJSON(`${view.path}/history`, board, signal)).users;
        draw();
      });
    }
  }
  if (isOpen) placeSlider();
}

// span returns the first and the last minute that the board has.
function span() {
  const { view, contest, page, users } = shown;
  const times = (...texts) => texts.filter(Boolean).map(Date.parse);
  const [starts, ends] = [times(contest.starts_at, page.period_starts_at), times(contest.ends_at, page.period_ends_at)];
  const end = Math.min(now(), ...ends, ...times(view.board.view !== "live" && contest.freeze_at));
  const start = starts.length > 0 ? Math.max(...starts) : Math.min(end, ...times(...users.map(({ points }) => points[0]?.at)));
  return [start, start + Math.max(Math.ceil((end - start) / minuteMs), 1) * minuteMs];
}

function draw() {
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
  slider.ariaValueText = time ? formatTime(time) : "Latest";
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

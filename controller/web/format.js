// Numbers, times and names, as the visitor's locale writes them.

import { hasPassed, now } from "./clock.js";

export const formatCount = new Intl.NumberFormat().format;

export function scoreFormat(decimals) {
  return new Intl.NumberFormat(undefined, { minimumFractionDigits: decimals, maximumFractionDigits: decimals }).format;
}

// durationFormat writes seconds as 9.580, as 1:37.304, or as 2:01:37.304.
export function durationFormat(decimals) {
  const digits = { minimumIntegerDigits: 2, minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const formatSeconds = new Intl.NumberFormat(undefined, digits).format;
  const formatShort = scoreFormat(decimals);
  return (score) => {
    const seconds = Number(Math.abs(score).toFixed(decimals));
    if (seconds < 60) return formatShort(score);
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const lead = hours > 0 ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
    return `${score < 0 ? "−" : ""}${lead}:${formatSeconds(seconds % 60)}`;
  };
}

// nameOf passes over a nickname that has nothing to see.
export const nameOf = ({ user_id: id, nickname = "" }) => (/[^\s\p{Default_Ignorable_Code_Point}\u2800]/u.test(nickname) ? nickname : id);

// isolate keeps a name that is written right to left from reordering its sentence.
export const isolate = (name) => `\u2068${name}\u2069`;

export function formatTime(text) {
  const time = new Date(text);
  const today = time.toDateString() === new Date(now()).toDateString();
  return time.toLocaleString(undefined, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

// formatSchedule names the next thing that happens to a contest, or its end.
export function formatSchedule({ starts_at: start, ends_at: end }) {
  if (start && !hasPassed(start)) return `Starts ${formatTime(start)}`;
  if (end) return `${hasPassed(end) ? "Ended" : "Ends"} ${formatTime(end)}`;
  return "";
}

export const joinFacts = (...facts) => facts.filter(Boolean).join(" · ");

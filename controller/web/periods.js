// Names a contest's periods for people, and lists those that a picker offers.
// A date here is a day of the contest's calendar, held as its midnight in UTC.

import { now } from "./clock.js";
import { readableName } from "./format.js";
import { describeTime, inZone, zoneName } from "./times.js";

const dayMs = 86_400_000;
const isoDate = (date) => date.toISOString().slice(0, 10);
const plusDays = (date, days) => new Date(+date + days * dayMs);
const inUTC = (options) => new Intl.DateTimeFormat(undefined, { ...options, timeZone: "UTC" });

// Each kind finds the first date of the period n after the one that has a date, and gives a first date its name in the API.
const kinds = {
  daily: { word: "day", group: "Days", near: ["Today", "Yesterday"], offered: 31, first: plusDays, name: isoDate },
  weekly: {
    word: "week", group: "Weeks", near: ["This week", "Last week"], offered: 13,
    first: (date, n) => plusDays(date, 7 * n - ((date.getUTCDay() + 6) % 7)),
    name: isoWeek,
  },
  monthly: {
    word: "month", group: "Months", near: ["This month", "Last month"], offered: 12,
    first: (date, n) => new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + n)),
    name: (date) => isoDate(date).slice(0, 7),
  },
  seasonal: {
    word: "season", group: "Seasons", near: ["This season", "Last season"], offered: 12,
    first: (date, n, { season }) => plusDays(new Date(season.from), (seasonsBefore(date, season) + n) * season.days),
    name: (date, { season }) => `S${seasonsBefore(date, season) + 1}`,
  },
};

const seasonsBefore = (date, { from, days }) => Math.floor((date - new Date(from)) / dayMs / days);

// An ISO week belongs to the year of its Thursday.
function isoWeek(monday) {
  const thursday = plusDays(monday, 3);
  const year = thursday.getUTCFullYear();
  const week = 1 + Math.floor((thursday - Date.UTC(year, 0)) / (7 * dayMs));
  return `${year}-W${String(week).padStart(2, "0")}`;
}

// dateAt returns the date of the contest's day that has a time.
function dateAt(contest, time) {
  const parts = inZone(contest, "en-US", { year: "numeric", month: "numeric", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const { year, month, day, hour, minute } = Object.fromEntries(parts.formatToParts(time).map((part) => [part.type, part.value]));
  return plusDays(new Date(Date.UTC(year, month - 1, day)), `${hour}:${minute}` < (contest.day_starts_at ?? "") ? -1 : 0);
}

function formatDates(contest, kind, first) {
  if (kind === kinds.monthly) return inUTC({ month: "long", year: "numeric" }).format(first);
  const year = first.getUTCFullYear() === new Date(now()).getUTCFullYear() ? undefined : "numeric";
  const dates = inUTC({ day: "numeric", month: "short", year }).formatRange(first, plusDays(kind.first(first, 1, contest), -1));
  return kind === kinds.seasonal ? `Season ${kind.name(first, contest).slice(1)}, ${dates}` : dates;
}

// periodChoices returns {value, label, group}: the current periods and those before them,
// and then the latest past ones that the contest ran in and still keeps.
export function periodChoices(contest) {
  const kept = Object.keys(kinds).filter((name) => contest.periods?.includes(name)).map((name) => kinds[name]);
  const today = dateAt(contest, now());
  const hasLast = (kind) => pastPeriods(contest, kind, today).some((first) => +first === +kind.first(today, -1, contest));
  return [
    ...kept.flatMap((kind) => [
      { value: kind.word, label: kind.near[0] },
      ...(hasLast(kind) ? [{ value: `last_${kind.word}`, label: kind.near[1] }] : []),
    ]),
    ...kept.flatMap((kind) => pastPeriods(contest, kind, today)
      .map((first) => ({ value: kind.name(first, contest), label: formatDates(contest, kind, first), group: kind.group }))),
  ];
}

// choiceOf returns the value among the choices that stands for a league's period.
export function choiceOf(contest, { period }) {
  const kind = kinds[contest.periods[0]];
  return period === kind.name(kind.first(dateAt(contest, now()), 0, contest), contest) ? kind.word : period;
}

function pastPeriods(contest, kind, today) {
  const { starts_at: start, ends_at: end, keep_periods: keep } = contest;
  const lastDay = end ? dateAt(contest, Math.min(Date.parse(end) - 1, now())) : today;
  const oldest = Math.max(
    start ? kind.first(dateAt(contest, Date.parse(start)), 0, contest) : -Infinity,
    Number.isInteger(keep) ? kind.first(today, -keep, contest) : -Infinity,
    kind === kinds.seasonal ? new Date(contest.season.from) : -Infinity,
  );
  return Array.from({ length: kind.offered }, (_, n) => kind.first(lastDay, -n, contest))
    .filter((first) => first >= oldest && first < kind.first(today, 0, contest));
}

// describePeriod returns facts about a page's period, such as "Last week, 14–20 Dec, Seoul time".
export function describePeriod(contest, { period, period_starts_at: start, period_ends_at: end }) {
  if (!start) return [];
  const kind = period.startsWith("S") ? kinds.seasonal : period.includes("W") ? kinds.weekly : period.length === 7 ? kinds.monthly : kinds.daily;
  const [first, today] = [dateAt(contest, Date.parse(start)), dateAt(contest, now())];
  const near = kind.near.find((_, back) => +kind.first(today, -back, contest) === +first);
  // A period that outlasts its contest has no end worth telling.
  const endsNext = near === kind.near[0] && !(Date.parse(contest.ends_at) <= Date.parse(end));
  return [
    [near, formatDates(contest, kind, first), zoneName(contest)].filter(Boolean).join(", "),
    endsNext && `${readableName(kind.word)} ends ${describeTime(contest, end)}`,
  ];
}

// Lists the periods that a picker offers, under the names that the API gives them.
// A date here is a day of the contest's calendar, held as its midnight in UTC.

const dayMs = 86_400_000;
const isoDate = (date) => date.toISOString().slice(0, 10);
const daysBefore = (date, days) => new Date(date - days * dayMs);

const kinds = {
  daily: { group: "Days", current: ["day", "Today"], offered: 31, name: isoDate, back: daysBefore },
  weekly: { group: "Weeks", current: ["week", "This week"], offered: 13, name: isoWeek, back: (date, n) => daysBefore(date, 7 * n) },
  monthly: {
    group: "Months", current: ["month", "This month"], offered: 12,
    name: (date) => isoDate(date).slice(0, 7),
    back: (date, n) => new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - n)),
  },
};

// An ISO week belongs to the year of its Thursday.
function isoWeek(date) {
  const thursday = daysBefore(date, ((date.getUTCDay() + 6) % 7) - 3);
  const year = thursday.getUTCFullYear();
  const week = 1 + Math.floor((thursday - Date.UTC(year, 0)) / (7 * dayMs));
  return `${year}-W${String(week).padStart(2, "0")}`;
}

function dateIn(timeZone, time) {
  let format;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone });
  } catch {
    // The server may know a zone that is newer than the browser.
    format = new Intl.DateTimeFormat("en-US", { timeZone: "UTC" });
  }
  const { year, month, day } = Object.fromEntries(format.formatToParts(time).map((part) => [part.type, part.value]));
  return new Date(Date.UTC(year, month - 1, day));
}

// periodChoices returns {value, label, group}: the current periods, and then
// the latest past ones that the contest ran in and still keeps.
export function periodChoices(contest) {
  const kept = Object.keys(kinds).filter((name) => contest.periods?.includes(name)).map((name) => kinds[name]);
  return [
    ...kept.map(({ current: [value, label] }) => ({ value, label })),
    ...kept.flatMap((kind) => pastPeriods(contest, kind).map((value) => ({ value, label: value, group: kind.group }))),
  ];
}

function pastPeriods({ time_zone: zone, starts_at: start, ends_at: end, keep_periods: keep }, kind) {
  const today = dateIn(zone, Date.now());
  const lastDay = end ? dateIn(zone, Math.min(new Date(end) - 1, Date.now())) : today;
  const first = start ? kind.name(dateIn(zone, new Date(start))) : "";
  const oldestKept = Number.isInteger(keep) ? kind.name(kind.back(today, keep)) : "";
  return Array.from({ length: kind.offered }, (_, n) => kind.name(kind.back(lastDay, n)))
    .filter((name) => name >= first && name >= oldestKept && name < kind.name(today));
}

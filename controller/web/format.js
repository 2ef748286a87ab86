// Numbers and times, as the visitor's locale writes them.

export const formatCount = new Intl.NumberFormat().format;

export function scoreFormat(decimals) {
  return new Intl.NumberFormat(undefined, { minimumFractionDigits: decimals, maximumFractionDigits: decimals }).format;
}

// durationFormat writes seconds as 1:37.304, or as 2:01:37.304.
export function durationFormat(decimals) {
  const digits = { minimumIntegerDigits: 2, minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const formatSeconds = new Intl.NumberFormat(undefined, digits).format;
  return (score) => {
    const seconds = Math.abs(score);
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const lead = hours > 0 ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
    return `${score < 0 ? "−" : ""}${lead}:${formatSeconds(seconds % 60)}`;
  };
}

export function formatTime(text) {
  const time = new Date(text);
  const today = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

export const hasPassed = (time) => Boolean(time) && new Date(time) <= Date.now();

// formatSchedule names the next thing that happens to a contest, or its end.
export function formatSchedule({ starts_at: start, ends_at: end }) {
  if (start && !hasPassed(start)) return `Starts ${formatTime(start)}`;
  if (end) return `${hasPassed(end) ? "Ended" : "Ends"} ${formatTime(end)}`;
  return "";
}

export const joinFacts = (...facts) => facts.filter(Boolean).join(" · ");

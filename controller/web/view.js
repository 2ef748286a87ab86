// What the page shows is all in its address, so any view can be linked or framed.

const defaultLimit = 50;
const maxLimit = 1000;
const maxPage = 1e9;

export function currentView() {
  const query = new URLSearchParams(location.search);
  const text = (name) => query.get(name) ?? "";
  const count = (name, fallback, most) => Math.min(Math.max(parseInt(text(name), 10) || fallback, 1), most);
  const flag = (name, fallback) => (query.has(name) ? !["false", "0"].includes(text(name)) : fallback);
  return {
    path: `contests/${location.pathname.split("/").at(-2)}`,
    key: text("key"),
    view: text("view"),
    period: text("period") === "all" ? "" : text("period"),
    division: text("division"),
    user: text("user"),
    page: count("page", 1, maxPage),
    limit: count("limit", defaultLimit, maxLimit),
    tasks: flag("tasks", true),
    bare: flag("bare", false),
    times: flag("times", false),
    theme: text("theme"),
  };
}

// changeView adds a step to the history. An empty value removes its parameter.
export function changeView(changes) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history.pushState(null, "", url);
}

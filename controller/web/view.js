// What the page shows is all in its address, so any view can be linked or framed.

const defaultLimit = 50;
const maxLimit = 1000;
const maxPage = 1e9;
const defaultScreenSeconds = 8;

// In a link, people leave the plus of a key or of a time as it is.
const readQuery = () => new URLSearchParams(location.search.replace(/(?<=[?&](?:key|as_of)=)[^&]*/g, (value) => value.replaceAll("+", "%2B")));

export function currentView() {
  const query = readQuery();
  const text = (name) => query.get(name) ?? "";
  const count = (name, fallback, most) => Math.min(Math.max(parseInt(text(name), 10) || fallback, 1), most);
  const flag = (name, fallback) => (query.has(name) ? !["false", "0"].includes(text(name)) : fallback);
  const projector = flag("projector", false);
  return {
    path: `contests/${location.pathname.split("/").at(-2)}`,
    // These are the API's own parameters, which choose the board.
    board: {
      key: text("key") || (history.state?.key ?? ""),
      view: text("view"),
      period: text("period") === "all" ? "" : text("period"),
      division: text("division"),
      task: text("task"),
      league: text("league"),
      as_of: text("as_of"),
    },
    user: text("user"),
    // In a contest with leagues, a user is shown in theirs unless the address asks for another board.
    prefersLeague: text("period") !== "all" && !["division", "task", "league"].some(text),
    page: count("page", 1, maxPage),
    limit: count("limit", projector ? 200 : defaultLimit, maxLimit),
    row: query.has("row") ? count("row", 1, maxLimit) : 0,
    mark: text("mark"),
    tasks: flag("tasks", true),
    open: query.getAll("open"),
    timeline: flag("timeline", query.has("as_of")),
    reveal: query.has("reveal") ? Math.max(parseInt(text("reveal"), 10) || 0, 0) : null,
    screenSeconds: projector ? count("projector", defaultScreenSeconds, 600) : 0,
    bare: flag("bare", false),
    times: flag("times", false),
    theme: text("theme"),
    size: Math.max(count("size", 100, 400), 50),
  };
}

// addressWith returns this page's address with some changes. An empty value removes its parameter,
// and a list repeats it.
export function addressWith(changes) {
  const query = readQuery();
  for (const [name, value] of Object.entries(changes)) {
    if (Array.isArray(value)) {
      query.delete(name);
      for (const item of value) query.append(name, item);
    } else if (value) query.set(name, value);
    else query.delete(name);
  }
  return Object.assign(new URL(location), { search: String(query).replaceAll("+", "%20") }).href;
}

// changeView adds a step to the history, unless the change is one of many small ones.
export function changeView(changes, { small = false } = {}) {
  const address = addressWith(changes);
  if (address === location.href) return;
  if (small) history.replaceState(history.state, "", address);
  else history.pushState(history.state, "", address);
}

// concealKey moves the key from the address to this tab's history, where a reload still finds it.
export function concealKey() {
  const key = readQuery().get("key");
  if (key) history.replaceState({ key }, "", addressWith({ key: "" }));
}

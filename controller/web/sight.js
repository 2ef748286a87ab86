// Scrolls to the rows that matter, and keeps the keyboard's focus where it can be seen.

// bringIntoSight begins a new view at its marked row, or else at the top.
export function bringIntoSight(standing, row) {
  const focused = document.activeElement;
  standing.scrollTo(0, 0);
  if (self === top) scrollTo(0, 0);
  // A menu keeps the focus, since its next arrow key may be on the way. The user's rank is just below it.
  const isInMenu = focused.matches("#controls select");
  if (row && (scrollsByItself(standing) || !isInMenu)) centre(standing, row, row, "instant");
  const box = focused.getBoundingClientRect();
  if (box.top >= 0 && box.bottom <= innerHeight) return;
  if (isInMenu) focused.scrollIntoView({ block: "nearest" });
  else if (focused.closest("#find, #jump")) Object.assign(row ?? standing.querySelector("tbody tr"), { tabIndex: -1 }).focus({ preventScroll: true });
}

const scrollsByItself = (standing) => standing.scrollHeight > standing.clientHeight;

// centre scrolls to a row, and to another too if there is room for both. It reports whether there is.
export function centre(standing, row, other, behavior) {
  // These are where the rows will be once they have stopped sliding. In a frame,
  // scrollIntoView would also scroll the page around it.
  const edgesOf = (...nodes) => [Math.min(...nodes.map((node) => node.offsetTop)), Math.max(...nodes.map((node) => node.offsetTop + node.offsetHeight))];
  const headings = standing.querySelector("thead").offsetHeight;
  const both = edgesOf(row, other);
  const hasRoom = row === other || both[1] - both[0] <= standing.clientHeight - headings + 1;
  const [upper, lower] = hasRoom ? both : edgesOf(row);
  const middle = (upper + lower) / 2;
  if (scrollsByItself(standing)) standing.scrollTo({ top: middle - (standing.clientHeight + headings) / 2, behavior });
  else scrollTo({ top: scrollY + standing.getBoundingClientRect().top + middle - innerHeight / 2, behavior });
  return hasRoom;
}

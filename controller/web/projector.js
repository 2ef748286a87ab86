// Projector mode: shows one screenful after another, and then the next page, for ever.

import { byId } from "./dom.js";
import { stillness } from "./motion.js";

// project runs until signal aborts. It asks total() for the size of the board, which is unknown
// while the server does not answer. It then stays on its page, whose request would else never time out.
export function project({ screenSeconds, page, limit }, signal, total, turnTo) {
  const standing = byId("standing");
  const timer = setInterval(() => {
    const behavior = stillness.matches ? "instant" : "smooth";
    const bottom = standing.scrollTop + standing.clientHeight;
    const next = [...standing.querySelectorAll("tbody tr")].find((row) => row.offsetTop + row.offsetHeight > bottom + 1);
    const top = next?.offsetTop - standing.querySelector("thead").offsetHeight;
    // A row that is taller than the screen is passed over, or nothing would move.
    if (next) standing.scrollTo({ top: top > standing.scrollTop + 1 ? top : top + next.offsetHeight, behavior });
    else if (page * limit < total()) turnTo(page + 1);
    else if (page > 1 && total() !== undefined) turnTo(1);
    else standing.scrollTo({ top: 0, behavior });
  }, 1000 * screenSeconds);
  signal.addEventListener("abort", () => clearInterval(timer));
}

// A user's photo, over initials that show while it loads or if there is none.

import { element } from "./dom.js";
import { nameOf } from "./format.js";

export function photo(entry) {
  const { user_id: id, avatar_url: url } = entry;
  const node = element("span", "photo", initials(nameOf(entry)));
  node.ariaHidden = "true";
  node.style.setProperty("--hue", hue(id));
  if (url) {
    const image = Object.assign(element("img"), { alt: "", loading: "lazy", src: url });
    image.addEventListener("error", () => image.remove());
    node.append(image);
  }
  return node;
}

function initials(name) {
  const words = name.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [name];
  return words.slice(0, 2).map((word) => [...word][0]).join("").toUpperCase();
}

// The golden angle keeps ids that differ by one far apart in colour.
function hue(id) {
  const hash = [...id].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 1_000_003, 0);
  return Math.round(hash * 137.5) % 360;
}

// Builds elements. Text enters the page only as text, and is never parsed.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", text = "") {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.textContent = text;
  return node;
}

// setText leaves equal text alone, or a screen reader would announce it again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

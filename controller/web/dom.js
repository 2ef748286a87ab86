// Builds elements. Text enters the page only as text, and is never parsed.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", text = "") {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.textContent = text;
  return node;
}

// spoken is text for screen readers alone.
export const spoken = (text) => element("span", "spoken", text);

// setText leaves equal text alone, or a screen reader would announce it again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// tableCell has a role, which keeps it a cell for screen readers when a phone lays its row out as a card.
export function tableCell(tag, role, className, ...children) {
  const node = element(tag, className);
  node.role = role;
  node.append(...children);
  return node;
}

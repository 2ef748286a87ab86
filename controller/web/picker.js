// Fills a select with the boards that a visitor can choose from.

import { element } from "./dom.js";

const filledWith = new WeakMap();

// fillPicker offers the whole board under allLabel, then choices of {value,
// label, group}. It hides a picker that has nothing else to offer.
export function fillPicker(select, allLabel, choices, chosen) {
  const all = [{ value: "", label: allLabel }, ...choices];
  if (!all.some(({ value }) => value === chosen)) all.push({ value: chosen, label: chosen });
  // Replacing the options would close a list that is open.
  const signature = JSON.stringify(all);
  if (filledWith.get(select) !== signature) {
    filledWith.set(select, signature);
    select.replaceChildren();
    for (const { value, label, group } of all) {
      const option = Object.assign(element("option", "", label), { value });
      (group ? lastGroup(select, group) : select).append(option);
    }
  }
  select.value = chosen;
  select.hidden = all.length === 1;
}

function lastGroup(select, label) {
  const last = select.lastElementChild;
  if (last.localName === "optgroup" && last.label === label) return last;
  return select.appendChild(Object.assign(element("optgroup"), { label }));
}

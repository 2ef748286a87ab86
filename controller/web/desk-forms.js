// The desk's building blocks: sections, fields, forms and dialogs.

import { describe } from "./desk-api.js";

// build leaves out the children that are false, so that a condition can stand before one.
export function build(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const section = (title, ...children) => build("section", {}, build("h2", {}, title), ...children);
export const hint = (...text) => build("p", { className: "hint" }, ...text);
export const buttons = (...children) => build("div", { className: "buttons" }, ...children);
export const list = (items) => build("ul", { className: "list" }, items);
export const item = (text, detail, ...controls) => build("li", {}, build("div", {}, text, build("small", {}, detail)), ...controls);
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const field = (label, control, advice) => build("label", {}, label, control, advice && build("small", { className: "hint" }, advice));
export const input = (name, properties) => build("input", { name, autocomplete: "off", ...properties });

export function tick(label, properties, advice) {
  const box = build("input", { type: "checkbox", ...properties });
  return build("label", { className: "tick" }, box, label, advice && build("small", { className: "hint" }, advice));
}

// select takes pairs of a value and its label.
export function select(name, choices, chosen) {
  return build("select", { name }, choices.map(([value, label]) => new Option(label, value, false, value === chosen)));
}

export const outcome = () => build("p", { role: "status" });

// attempt runs some work once at a time. It shows the text that the work returns, or why it failed.
async function attempt(trigger, shown, work) {
  if (trigger.ariaDisabled === "true") return;
  trigger.ariaDisabled = "true";
  shown.textContent = "";
  try {
    Object.assign(shown, { className: "done", textContent: (await work()) ?? "" });
  } catch (error) {
    Object.assign(shown, { className: "fault", textContent: describe(error) });
  }
  trigger.ariaDisabled = null;
  if (shown.textContent) shown.scrollIntoView({ block: "nearest" });
}

export function action(label, shown, work, className = "") {
  const button = build("button", { type: "button", className, onclick: () => attempt(button, shown, work) }, label);
  return button;
}

// form keeps what was typed if submit throws. A RangeError is for a fault in that.
export function form(fields, label, submit, ...otherButtons) {
  const [shown, button] = [outcome(), build("button", { className: "primary" }, label)];
  const node = build("form", {}, fields, buttons(button, ...otherButtons), shown);
  node.onsubmit = (event) => {
    event.preventDefault();
    attempt(button, shown, () => submit(new FormData(node), node));
  };
  return node;
}

// ask shows a form in a dialog, which stays until submit has succeeded or it is cancelled.
export function ask(title, fields, label, submit) {
  const cancel = build("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  // A stray Enter must not confirm what needs no typing.
  cancel.autofocus = !fields.some((node) => node.querySelector?.("input, textarea"));
  const confirm = async (values) => {
    await submit(values);
    dialog.close();
  };
  const dialog = build("dialog", { ariaLabel: title }, form([build("h2", {}, title), ...fields], label, confirm, cancel));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => { dialog.onclose = () => resolve(dialog.remove()); });
}

// timeField shows and takes a time in the browser's own zone.
export function timeField(label, name, time, properties) {
  const local = time && new Date(new Date(time) - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return field(`${label} (${zone})`, input(name, { type: "datetime-local", defaultValue: local ?? "", ...properties }));
}

export const timeOf = (text) => (text ? new Date(text).toISOString() : null);

// Keyboard shortcuts. Each stands for a control that Tab reaches too.

import { byId } from "./dom.js";

const shortcuts = {
  "/": () => {
    byId("user").focus();
    byId("user").select();
  },
  ArrowLeft: () => byId("previous").click(),
  ArrowRight: () => byId("next").click(),
  Escape: () => byId("found").hidden || byId("leave").click(),
};

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!Object.hasOwn(shortcuts, key) || event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
    const typing = target.matches("input, select") && key !== "Escape";
    const scrolling = target.id === "standing" && target.scrollWidth > target.clientWidth && key.startsWith("Arrow");
    if (typing || scrolling) return;
    event.preventDefault();
    shortcuts[key]();
  });
}

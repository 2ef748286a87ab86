// Keyboard shortcuts. Each stands for a control that Tab reaches too.

import { byId } from "./dom.js";
import { closeMatches } from "./search.js";
import { focusTable } from "./table.js";

const click = (id) => () => byId(id).click();

const onBoard = {
  "/": () => {
    byId("user").focus();
    byId("user").select();
  },
  ArrowLeft: click("previous"),
  ArrowRight: click("next"),
  Escape: () => {
    if (closeMatches()) return;
    if (byId("found").hidden) focusTable();
    else byId("leave").click();
  },
};

// A presenter's remote control sends Page Down and Page Up.
const inCeremony = {
  ...Object.fromEntries(["ArrowRight", " ", "Enter", "PageDown"].map((key) => [key, click("open-cell")])),
  ...Object.fromEntries(["ArrowLeft", "Backspace", "PageUp"].map((key) => [key, click("close-cell")])),
};

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const shortcuts = byId("ceremony").hidden ? onBoard : inCeremony;
    if (!Object.hasOwn(shortcuts, key) || event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
    const typing = target.matches("input, select") && key !== "Escape";
    const pressing = target.matches("button, a") && [" ", "Enter"].includes(key);
    const scrolling = shortcuts === onBoard && target.id === "standing" && target.scrollWidth > target.clientWidth && key.startsWith("Arrow");
    if (typing || pressing || scrolling) return;
    event.preventDefault();
    shortcuts[key]();
  });
}

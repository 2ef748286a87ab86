// Links to hand out. Each holds an issued key, which the server gives only once.

import { addressOf } from "./api.js";
import { call } from "./desk-api.js";
import { action, ask, build, buttons, field, form, hint, input, item, list, outcome, section, tick, timeField, timeOf } from "./desk-forms.js";

const kinds = {
  keeper: { label: "Scorekeeper", advice: "Enters and corrects results, and changes no setting.", link: (_, key) => `${addressOf("desk", {})}#key=${key}` },
  view: { label: "Viewer", advice: "Sees the scoreboard, also of a private contest.", link: (path, key) => `${addressOf(`${path}/board`, { key })}` },
  read: { label: "Ceremony", advice: "Reveals a frozen scoreboard step by step. It sees the true results.", link: (path, key) => `${addressOf(`${path}/board`, { key })}&reveal` },
};

export async function linksPart({ contest, path, signal }) {
  const [made, issued, shown] = [build("div"), build("div"), outcome()];
  const revoke = ({ key_id: id, label }) => () => ask(`Take back the link of ${label}?`, [hint("It stops working at once, and for good. What was entered with it stays.")], "Take back", async () => {
    await call("DELETE", `${path}/keys/${id}`);
    made.replaceChildren();
    await refresh();
  });
  async function refresh() {
    const { keys } = await call("GET", `${path}/keys`, { signal });
    const until = (time) => (time ? `, until ${new Date(time).toLocaleString()}` : "");
    const items = keys.map((key) => item(key.label, (kinds[key.role]?.label ?? key.role) + until(key.expires_at), action("Take back…", shown, revoke(key), "danger")));
    issued.replaceChildren(keys.length > 0 ? list(items) : hint("None yet."));
  }
  const choices = Object.entries(kinds).map(([value, { label, advice }]) => tick(label, { type: "radio", name: "role", value, defaultChecked: value === "keeper" }, advice));
  const fields = [
    build("fieldset", {}, build("legend", {}, "What is it for?"), choices),
    field("Who gets it?", input("label", { required: true, maxLength: 200 }), "The list of corrections shows this beside what they enter."),
    timeField("Optional: valid until", "expires_at"),
  ];
  const issue = form(fields, "Make the link", async (values, node) => {
    const body = { role: values.get("role"), label: values.get("label").trim(), expires_at: timeOf(values.get("expires_at")) };
    const { key } = await call("POST", `${path}/keys`, { body });
    made.replaceChildren(copyable(`The link for ${body.label}`, kinds[body.role].link(path, key), "Copy it now. It is shown only this once."));
    made.querySelector("input").focus();
    node.reset();
    await refresh();
  });
  await refresh();
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return [
    isLocal && hint("You opened the desk at an address of this computer alone, so its links work on no other. For those, the server needs an address on the network."),
    !contest.private && section("The public scoreboard", copyable("Anyone may open this", `${addressOf(`${path}/board`, {})}`)),
    section("A new link", issue, made),
    section("Links that you have handed out", issued, shown),
  ];
}

function copyable(label, value, advice) {
  const [text, shown] = [input("link", { value, readOnly: true, onfocus: () => text.select() }), outcome()];
  // navigator.clipboard is missing on plain HTTP, which is what a hall's own network has.
  const copy = () => {
    text.select();
    return document.execCommand("copy") ? "Copied." : "Copy it from the box.";
  };
  return build("fieldset", {}, field(label, text, advice), buttons(action("Copy", shown, copy), build("a", { href: value, target: "_blank", rel: "noreferrer" }, "Open ↗")), shown);
}

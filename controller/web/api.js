// Calls the API. Paths are resolved from this file's own address, so the pages
// also work behind a proxy that adds a prefix.

import { setClock } from "./clock.js";

const root = new URL("..", import.meta.url);
const replyTimeoutMs = 15_000;

// A Refusal is an error that the service itself has named.
export class Refusal extends Error {
  constructor({ status, code, detail }) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

// addressOf leaves out empty parameters.
export function addressOf(path, params) {
  const url = new URL(path, root);
  url.search = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return url;
}

// request returns a 200 response, or throws.
export async function request(path, params, signal) {
  const response = await fetch(addressOf(path, params), { signal });
  setClock(response.headers.get("Date"));
  if (response.ok) return response;
  if (response.headers.get("Content-Type") === "application/problem+json") throw new Refusal(await response.json());
  throw new Error(`the server answered ${response.status}`);
}

export async function getJSON(path, params, signal = new AbortController().signal) {
  const response = await request(path, params, AbortSignal.any([signal, AbortSignal.timeout(replyTimeoutMs)]));
  const reply = await response.json();
  signal.throwIfAborted();
  return reply;
}

// pause varies, so that a hall full of pages does not come back all at once.
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms * (0.75 + Math.random() / 2)));
}

// repeat calls read until signal aborts. It is for what a page can do without, so a failure is only tried again.
export async function repeat(everyMs, signal, read) {
  while (!signal.aborted) {
    await read().catch(() => {});
    await pause(everyMs);
  }
}

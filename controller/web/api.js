// Calls the API. Paths are resolved from this file's own address, so the pages
// also work behind a proxy that adds a prefix.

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

// request returns a 200 response, or throws. Empty parameters are left out.
export async function request(path, params, signal) {
  const url = new URL(path, root);
  url.search = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  const response = await fetch(url, { signal });
  if (response.ok) return response;
  if (response.headers.get("Content-Type") === "application/problem+json") throw new Refusal(await response.json());
  throw new Error(`the server answered ${response.status}`);
}

export async function getJSON(path, params, signal = new AbortController().signal) {
  const response = await request(path, params, AbortSignal.any([signal, AbortSignal.timeout(replyTimeoutMs)]));
  return response.json();
}

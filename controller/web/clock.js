// The server's time. A visitor's own clock may be wrong by any amount.

let skewMs = 0;

export const now = () => Date.now() + skewMs;

export const hasPassed = (time) => Boolean(time) && Date.parse(time) <= now();

// setClock takes a Date header, which is cut to the second. A skew within that is left
// alone, or a countdown would jitter.
export function setClock(header) {
  const skew = Date.parse(header) + 500 - Date.now();
  if (Math.abs(skew - skewMs) > 1500) skewMs = skew;
}

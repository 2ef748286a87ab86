// Reads settings from the environment, refusing those that make no sense.

export function count(name, fallback) {
  const text = __ENV[name] || String(fallback);
  if (!/^\d+$/.test(text)) throw new Error(`${name} must be a whole number, not "${text}"`);
  return Number(text);
}

// seconds reads a duration such as 30, 30s or 2m.
export function seconds(name, fallback) {
  const text = __ENV[name] || String(fallback);
  const match = /^([1-9]\d*)([sm]?)$/.exec(text);
  if (!match) throw new Error(`${name} must be a duration such as 30s or 2m, not "${text}"`);
  return Number(match[1]) * (match[2] === 'm' ? 60 : 1);
}

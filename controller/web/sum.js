// Adds scores without the errors of floating point, by which equal sums would differ.

const maxDecimals = 9;
const formatFixed = new Intl.NumberFormat("en", { useGrouping: false, minimumFractionDigits: maxDecimals }).format;
const unitsOf = (number) => BigInt(formatFixed(number).replace(".", ""));

export function sum(numbers) {
  if (numbers.every(Number.isInteger)) return numbers.reduce((a, b) => a + b, 0);
  const units = numbers.map(unitsOf).reduce((a, b) => a + b);
  return Number(`${units}e-${maxDecimals}`);
}

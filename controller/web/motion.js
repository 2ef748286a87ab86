// Lets the eye follow a change in the table.

const slideMs = 600;
const flashMs = 1600;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

// slide calls rearrange, then moves each row from where it was seen to where it
// now is. A row that is still sliding sets off again from mid-way.
export function slide(parent, rearrange) {
  if (stillness.matches) return rearrange();
  const tops = () => new Map([...parent.children].map((row) => [row, row.getBoundingClientRect().top]));
  const before = tops();
  for (const animation of parent.getAnimations({ subtree: true })) {
    if (animation.id === "slide") animation.cancel();
  }
  rearrange();
  if (before.size === 0) return;
  for (const [row, top] of tops()) {
    const distance = before.get(row) - top;
    if (!before.has(row)) {
      row.animate({ opacity: [0, 1] }, slideMs);
    } else if (Math.abs(distance) >= 1) {
      // A row that rises passes in front of those that it overtakes.
      row.style.zIndex = distance > 0 ? 1 : 0;
      row.animate({ translate: [`0 ${distance}px`, "0 0"] }, { id: "slide", duration: slideMs, easing: "ease-out" });
    }
  }
}

export function flash(row) {
  row.animate([{ backgroundColor: "var(--flash)", offset: 0 }], { duration: flashMs, easing: "ease-in" });
}

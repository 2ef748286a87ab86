// Lets the eye follow a change in the table. The motion is only a help, so it is left
// out wherever it could keep the rows from their true order.

const slideMs = 600;
const flashMs = 1600;
const maxMovingRows = 200;
// A change that takes longer than this to lay out is on a machine too slow for motion.
const slowMs = 100;
export const stillness = matchMedia("(prefers-reduced-motion: reduce)");

let slides = [];

// slide calls rearrange, then moves each row from where it was to where it now is. If the
// last slide has not ended, changes come too fast to follow, and the rows jump instead.
export function slide(parent, isInstant, rearrange) {
  const began = performance.now();
  const wasSliding = slides.some((animation) => animation.playState === "running");
  for (const animation of slides.splice(0)) animation.cancel();
  if (isInstant || wasSliding || stillness.matches || parent.childElementCount > maxMovingRows) return rearrange();
  const tops = () => new Map([...parent.children].map((row) => [row, row.offsetTop]));
  const before = tops();
  rearrange();
  const after = tops();
  if (performance.now() - began > slowMs) return;
  for (const [row, top] of after) {
    const distance = before.get(row) - top;
    if (!before.has(row)) {
      row.animate({ opacity: [0, 1] }, slideMs);
    } else if (distance !== 0) {
      // A row that rises passes in front of those that it overtakes.
      row.style.zIndex = distance > 0 ? 1 : 0;
      slides.push(row.animate({ translate: [`0 ${distance}px`, "0 0"] }, { duration: slideMs, easing: "ease-out" }));
    }
  }
}

export function flash(row) {
  if (row.parentNode.childElementCount > maxMovingRows) return;
  row.animate([{ backgroundColor: "var(--flash)", offset: 0 }], { duration: flashMs, easing: "ease-in" });
}

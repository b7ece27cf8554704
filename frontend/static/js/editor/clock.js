/** Working time: the gaps between one sign of life and the next, leaving out breaks. */
/** @import { Store } from "./store.js" */

const LONGEST_LOOK_MS = 60_000;

/** @param {Store} store */
export function countWorkingTime(store) {
  let last = performance.now();
  const tick = () => {
    const now = performance.now();
    if (store.work && now - last < LONGEST_LOOK_MS) store.work.seconds += (now - last) / 1000;
    last = now;
  };
  for (const event of ["pointermove", "pointerdown", "keydown", "wheel"])
    addEventListener(event, tick, { capture: true, passive: true });
  document.addEventListener("visibilitychange", () => (last = performance.now()));
}

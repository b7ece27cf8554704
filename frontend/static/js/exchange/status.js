/** The line that says what an import is doing, or why it failed. */
import { element, find } from "../dom.js";

let latest = 0;

/**
 * Resolves to the work's result, or to null after showing its error.
 * @template T
 * @param {string} doing Empty to show no progress.
 * @param {() => Promise<T>} work
 * @returns {Promise<T | null>}
 */
export async function whileShowing(doing, work) {
  const status = find("#status");
  const turn = ++latest;
  // A slow preview must not wipe out what the import that followed it has said.
  const show = (/** @type {Node[]} */ ...nodes) => turn === latest && status.replaceChildren(...nodes);
  const progress = [element("p", { class: "muted" }, doing), element("progress", { "aria-label": doing })];
  if (doing) show(...progress);
  try {
    const result = await work();
    show();
    return result;
  } catch (error) {
    show(element("p", { class: "notice error" }, /** @type {Error} */ (error).message));
    return null;
  }
}

/** The line that says what an import is doing, or why it failed. */
import { element, find } from "../dom.js";

/**
 * Resolves to the work's result, or to null after showing its error.
 * @template T
 * @param {string} doing Empty to show no progress.
 * @param {() => Promise<T>} work
 * @returns {Promise<T | null>}
 */
export async function whileShowing(doing, work) {
  const status = find("#status");
  const progress = [element("p", { class: "muted" }, doing), element("progress", { "aria-label": doing })];
  if (doing) status.replaceChildren(...progress);
  try {
    const result = await work();
    status.replaceChildren();
    return result;
  } catch (error) {
    status.replaceChildren(element("p", { class: "notice error" }, /** @type {Error} */ (error).message));
    return null;
  }
}

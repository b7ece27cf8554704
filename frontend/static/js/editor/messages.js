/** Telling and asking the annotator. */
import { find } from "../dom.js";

const READING_MS = 6000;
let fading = 0;

/** @param {string} text */
export function say(text) {
  find("#message").textContent = text;
  clearTimeout(fading);
  if (text) fading = setTimeout(() => say(""), READING_MS);
}

/** @param {string} text which has ceased to be true */
export function unsay(text) {
  if (find("#message").textContent === text) say("");
}

/**
 * Resolves to the value of the button that closed the dialog.
 * @param {string} selector
 * @returns {Promise<string>}
 */
export function openDialog(selector) {
  const dialog = find(selector, HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/**
 * The safe answer has the focus, so a double press agrees to nothing.
 * @param {string} question
 * @param {string} agreement
 */
export async function ask(question, agreement) {
  find("#confirm p").textContent = question;
  find("#confirm [value=yes]").textContent = agreement;
  return (await openDialog("#confirm")) === "yes";
}

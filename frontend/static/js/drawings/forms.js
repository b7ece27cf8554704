/** Forms that call the API. One marked with data-method sends its fields, and the page reloads. */
import { api } from "../api.js";
import { find } from "../dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/**
 * Do a form's work, once at a time, and show what goes wrong in its alert.
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} work
 */
export async function attempt(form, work) {
  const alert = find("[role=alert]", HTMLElement, form);
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  alert.hidden = true;
  try {
    await work();
  } catch (error) {
    alert.textContent = /** @type {Error} */ (error).message;
    alert.hidden = false;
  }
  form.ariaBusy = null;
}

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} work
 */
export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form, work);
  });
  form.querySelector("[data-close]")?.addEventListener("click", () => form.closest("dialog")?.close());
}

/**
 * @param {ParentNode} within
 * @returns {Control[]}
 */
export function controls(within) {
  return [...within.querySelectorAll("input[name], select[name]")].map((control) => /** @type {Control} */ (control));
}

/** @param {Control} control */
export function valueOf(control) {
  return control instanceof HTMLInputElement && control.type === "checkbox" ? control.checked : control.value;
}

/**
 * The body of a request. A control called `variables.school` goes inside `variables`.
 * @param {Control[]} chosen
 * @returns {Record<string, any>}
 */
export function bodyFrom(chosen) {
  /** @type {Record<string, any>} */
  const body = {};
  for (const control of chosen) {
    const [name, key] = control.name.split(".");
    body[name] = key ? { ...body[name], [key]: valueOf(control) } : valueOf(control);
  }
  return body;
}

// On the window, so that a data-confirm has had its say.
window.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const method = event.submitter?.dataset.method ?? form.dataset.method;
  if (!method || event.defaultPrevented) return;
  event.preventDefault();
  attempt(form, async () => {
    await api(method, form.action, method === "DELETE" ? undefined : bodyFrom(controls(form)));
    if (form.dispatchEvent(new CustomEvent("saved", { bubbles: true, cancelable: true, detail: method }))) location.reload();
  });
});

/** Keeps the form's fields consistent with each other. */
import { find } from "../dom.js";

const form = find("form.question", HTMLFormElement);
const outcome = find("#outcome", HTMLSelectElement);
const by = find("#by", HTMLSelectElement);
const runFields = find("#run-fields", HTMLFieldSetElement);
const submit = find("button.primary", HTMLButtonElement, form);
const covariates = [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name=allow]"))];

/**
 * A number can be offered twice: as it is, and as groups.
 * @param {string} key
 */
const variableOf = (key) => key.replace(/:groups$/, "");

function update() {
  runFields.hidden = runFields.disabled = outcome.value !== "cluster";
  for (const box of covariates) {
    const others = covariates.filter((other) => other !== box && other.checked).map((other) => other.value);
    box.disabled = [by.value, ...others].map(variableOf).includes(variableOf(box.value));
    if (box.disabled) box.checked = false;
  }
}

form.addEventListener("change", update);
by.addEventListener("change", () => document.querySelector("#reference-field")?.remove());
form.addEventListener("submit", () => (submit.textContent = "Comparing…"));
window.addEventListener("pageshow", () => {
  submit.textContent = "Compare";
  update();
});
update();

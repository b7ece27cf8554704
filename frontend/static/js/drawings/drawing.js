/** A lead's changes on a drawing's page: its variables, its picture, and erasure. */
import { api } from "../api.js";
import { find } from "../dom.js";
import { enableAdjusting, unsavedEdits } from "./adjust.js";
import { bodyFrom, controls, onSubmit, valueOf } from "./forms.js";

const values = find("#values", HTMLFormElement);
const before = new Map(controls(values).map((control) => [control, valueOf(control)]));

// Only what was changed is sent, so that another lead's edit to another field survives.
const changes = () => ({ ...bodyFrom(controls(values).filter((one) => valueOf(one) !== before.get(one))), ...unsavedEdits() });

/** @param {Event} event */
const askFirst = (event) => Object.keys(changes()).length && event.preventDefault();
addEventListener("beforeunload", askFirst);

// Either button saves both, or a drawing could become publishable without the mask that was just drawn on it.
for (const form of [values, find("#adjuster", HTMLFormElement)]) {
  onSubmit(form, async () => {
    await api("PATCH", values.action, changes());
    sessionStorage.setItem("drawing-saved", "yes");
    removeEventListener("beforeunload", askFirst);
    location.reload();
  });
}
find("#saved").hidden = !sessionStorage.getItem("drawing-saved");
sessionStorage.removeItem("drawing-saved");
values.addEventListener("input", () => (find("#saved").hidden = true));

const erasure = find("#erasure", HTMLDialogElement);
find("#erase").addEventListener("click", () => erasure.showModal());
onSubmit(find("form", HTMLFormElement, erasure), async () => {
  await api("DELETE", values.action);
  removeEventListener("beforeunload", askFirst);
  location.replace(erasure.dataset.then ?? "/");
});

enableAdjusting();

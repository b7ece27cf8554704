/** A lead's changes on a drawing's page: its variables, its picture, and erasure. */
import { api } from "../api.js";
import { find } from "../dom.js";
import { enableAdjusting } from "./adjust.js";
import { bodyFrom, controls, onSubmit, valueOf } from "./forms.js";

const values = find("#values", HTMLFormElement);
const before = new Map(controls(values).map((control) => [control, valueOf(control)]));

// Only what was changed is sent, so that another lead's edit to another field survives.
onSubmit(values, async () => {
  await api("PATCH", values.action, bodyFrom(controls(values).filter((one) => valueOf(one) !== before.get(one))));
  sessionStorage.setItem("drawing-saved", "yes");
  location.reload();
});
find("#saved").hidden = !sessionStorage.getItem("drawing-saved");
sessionStorage.removeItem("drawing-saved");
values.addEventListener("input", () => (find("#saved").hidden = true));

const erasure = find("#erasure", HTMLDialogElement);
find("#erase").addEventListener("click", () => erasure.showModal());
onSubmit(find("form", HTMLFormElement, erasure), async () => {
  await api("DELETE", values.action);
  location.replace(erasure.dataset.then ?? "/");
});

enableAdjusting(values.action);

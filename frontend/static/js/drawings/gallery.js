/** The gallery: filters that load when unfolded, and editing many drawings at once. */
import { api } from "../api.js";
import { counted, find, pageData } from "../dom.js";
import { bodyFrom, controls, onSubmit } from "./forms.js";

const filters = find("#filters", HTMLFormElement);

for (const details of filters.querySelectorAll("details")) {
  const address = details.dataset.values;
  if (!address) continue;
  const load = async () => {
    const response = await fetch(address + location.search).catch(() => null);
    const values = find(".values", HTMLElement, details);
    if (response?.ok && !response.redirected) values.innerHTML = await response.text();
    else values.textContent = "The values could not be loaded. Reload the page.";
  };
  details.addEventListener("toggle", load, { once: true });
}

filters.addEventListener("formdata", ({ formData }) => {
  for (const name of ["q", "view"]) if (!formData.get(name)) formData.delete(name);
});

// Each change loads the page again, and someone at the keyboard would lose their place.
document.addEventListener("change", (event) => {
  const { name, value, form } = /** @type {HTMLInputElement} */ (event.target);
  if (form === filters) sessionStorage.setItem("gallery-focus", JSON.stringify({ name, value }));
});
const last = JSON.parse(sessionStorage.getItem("gallery-focus") ?? "{}");
sessionStorage.removeItem("gallery-focus");
controls(document).find(({ name, value }) => name === last.name && value === last.value)?.focus();

/** @param {HTMLDialogElement} dialog */
function enableBulkEdits(dialog) {
  const form = find("form", HTMLFormElement, dialog);
  const change = find("#bulk-change", HTMLSelectElement);
  const editSelected = find("#edit-selected", HTMLButtonElement);
  const boxes = [...document.querySelectorAll(".pick input")].map((box) => /** @type {HTMLInputElement} */ (box));
  const selected = () => boxes.filter((box) => box.checked).map((box) => Number(box.value));
  let target = {};
  let anchor = 0;

  const showSelection = () => {
    editSelected.hidden = !selected().length;
    editSelected.textContent = `Edit ${selected().length} selected`;
  };
  boxes.forEach((box, index) => {
    box.addEventListener("click", (event) => {
      const range = event.shiftKey ? boxes.slice(Math.min(anchor, index), Math.max(anchor, index) + 1) : [];
      for (const other of range) other.checked = box.checked;
      anchor = index;
      showSelection();
    });
  });
  addEventListener("pageshow", showSelection);

  const showField = () => {
    for (const field of form.querySelectorAll("label")) {
      if (field.dataset.change) field.hidden = field.dataset.change !== change.value;
    }
  };
  change.addEventListener("change", showField);

  /** @type {(which: object, count: number) => void} */
  const open = (which, count) => {
    target = which;
    find("#bulk-title").textContent = `Edit ${counted(count, "drawing")}`;
    showField();
    dialog.showModal();
  };
  editSelected.addEventListener("click", () => open({ ids: selected() }, selected().length));
  find("#edit-all").addEventListener("click", () => open(pageData("matching"), Number(dialog.dataset.count)));

  onSubmit(form, async () => {
    const body = bodyFrom(controls(form).filter((control) => control.name === change.value));
    if ("publishable" in body) body.publishable = Boolean(body.publishable);
    await api("POST", form.action, { ...target, ...body });
    for (const box of boxes) box.checked = false;
    location.reload();
  });
}

const dialog = document.querySelector("#bulk");
if (dialog instanceof HTMLDialogElement) enableBulkEdits(dialog);

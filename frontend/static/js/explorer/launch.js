/** The launch form says, at every change, how many drawings its settings leave. */
import { find } from "../dom.js";

const form = find("#launch", HTMLFormElement);
const preview = find("#preview");
let changes = 0;

/** One request at a time, since each reads the whole study. */
async function refresh() {
  if (preview.ariaBusy === "true") return;
  preview.ariaBusy = "true";
  for (let seen = -1; seen !== changes; ) {
    seen = changes;
    const response = await fetch(preview.dataset.address ?? "", { method: "POST", body: new FormData(form) }).catch(() => {});
    if (response?.ok && !response.redirected) preview.innerHTML = await response.text();
    else preview.textContent = "The drawings could not be counted.";
  }
  preview.ariaBusy = "false";
}

form.addEventListener("change", ({ target }) => {
  if (/** @type {HTMLInputElement} */ (target).name === "name") return;
  changes++;
  refresh();
});
// A browser cannot point at a faulty field that is folded away.
form.addEventListener("invalid", ({ target }) => /** @type {Element} */ (target).closest("details")?.setAttribute("open", ""), true);
addEventListener("pageshow", refresh);

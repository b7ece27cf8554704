/** The buttons and lists that set one parameter of the view, and the links that carry it. */
import { api } from "../api.js";
import { NO_SELECTION, SUBSET, change, complain, page, query, value, watch } from "./state.js";

/** What no longer holds when a parameter changes. @type {Record<string, Record<string, string>>} */
const UNDONE = { clusters: { cluster: "" }, x: { "in-lasso": "", "zoom-to": "" }, y: { "in-lasso": "", "zoom-to": "" } };

export function startControls() {
  /** @type {NodeListOf<HTMLButtonElement | HTMLSelectElement>} */
  const controls = document.querySelectorAll("[data-set]");
  for (const control of controls) {
    const name = control.dataset.set ?? "";
    const event = control instanceof HTMLSelectElement ? "change" : "click";
    control.addEventListener(event, () => change({ ...UNDONE[name], [name]: control.value }));
    watch(() => {
      if (control instanceof HTMLSelectElement) control.value = value(name);
      else control.ariaPressed = String(control.value === value(name));
    });
  }
  document.querySelector("#clear-selection")?.addEventListener("click", () => change(NO_SELECTION));

  watch(() => {
    for (const link of document.querySelectorAll("a")) {
      if (link.hasAttribute("data-follows-view")) link.search = query(SUBSET);
      if (link.hasAttribute("data-follows-clusters")) link.search = query(["clusters"]);
      if (link.id === "compare-groups") link.search = `run=${page.run}&clusters=${value("clusters")}`;
    }
  });

  for (const button of document.querySelectorAll("button")) {
    if (!button.dataset.rerun) continue;
    const filtered = button.dataset.rerun === "filtered";
    if (filtered) watch(() => (button.hidden = !query(page.variables)));
    button.addEventListener("click", () =>
      api("POST", `${page.api}rerun/?${filtered ? query(page.variables) : ""}`).then((run) => location.assign(`${page.run_pages}${run.id}/`), complain),
    );
  }
}

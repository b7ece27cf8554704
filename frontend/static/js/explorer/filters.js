/** A list of values to tick for each variable, with how many drawings each would show. */
import { element, find } from "../dom.js";
import { change, page, query, value, values, watch } from "./state.js";

/** @typedef {{key: string, label: string, values: {value: string, label: string, count: number}[]}} Filter */

const box = find("#filters");
let listed = "";

export function startFilters() {
  const clear = find("#clear-filters");
  clear.addEventListener("click", () => change(Object.fromEntries(page.variables.map((key) => [key, ""]))));
  box.addEventListener("change", ({ target }) => {
    const { name, value: ticked, checked } = /** @type {HTMLInputElement} */ (target);
    change({ [name]: [...values(name).filter((other) => other !== ticked), checked ? ticked : ""] });
  });
  document.querySelector("#add-filter")?.addEventListener("change", ({ target }) => {
    const list = /** @type {HTMLSelectElement} */ (target);
    change({ "more-filters": [...new Set([...value("more-filters").split(","), list.value])].filter(Boolean).join(",") });
    list.value = "";
  });
  watch(() => {
    clear.hidden = !query(page.variables);
    tick();
  });
}

/**
 * Only the counts change while the values stay the same, so that focus and scrolling are kept.
 * @param {Filter[]} filters
 */
export function showFilters(filters) {
  const listing = JSON.stringify(filters.map((filter) => [filter.key, filter.values.map((one) => one.value)]));
  if (listing !== listed) box.replaceChildren(...filters.map(fieldset));
  listed = listing;
  const counts = filters.flatMap((filter) => filter.values.map((one) => one.count));
  box.querySelectorAll("small").forEach((count, index) => (count.textContent = counts[index].toLocaleString("en-GB")));
  tick();
}

function tick() {
  const chosen = new URLSearchParams(location.search);
  for (const input of box.querySelectorAll("input")) input.checked = chosen.has(input.name, input.value);
}

/** @param {Filter} filter */
function fieldset(filter) {
  const choices = filter.values.map((one) =>
    element(
      "label",
      { class: "check" },
      element("input", { type: "checkbox", name: filter.key, value: one.value }),
      element("span", {}, one.label),
      element("small"),
    ),
  );
  return element("fieldset", {}, element("legend", {}, filter.label), element("div", {}, ...choices));
}

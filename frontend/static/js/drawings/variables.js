/** The Variables page. Save stores every changed row, or a variable that the lead closed to viewers could stay open. */
import "./forms.js";

/** @type {Set<HTMLFormElement>} */
const changed = new Set();

for (const row of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("form.variable"))) {
  row.addEventListener("input", () => changed.add(row));
  row.addEventListener("saved", (event) => {
    changed.delete(row);
    const [next] = changed;
    if (!next) return;
    event.preventDefault();
    if (/** @type {CustomEvent} */ (event).detail === "DELETE") row.remove();
    else next.requestSubmit();
  });
}

/** What every page of a participant has: withdrawing, enlarging an example, and no way back. */
import { element, find } from "../dom.js";

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const { opens, enlarges, caption = "" } = target.closest("button")?.dataset ?? {};
  if (opens) find(`#${opens}`, HTMLDialogElement).showModal();
  if (enlarges) {
    find("#enlarged h2").textContent = caption;
    find("#enlarged > div").replaceChildren(element("img", { src: enlarges, alt: `An example of ${caption}` }));
    find("#enlarged", HTMLDialogElement).showModal();
  }
  if (target.closest("#enlarged")) find("#enlarged", HTMLDialogElement).close();
});

// A page that the browser kept in memory would bring back the examples, or an earlier trial.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  document.body.hidden = true;
  location.reload();
});

/** Behaviour that any page gets by marking up its HTML. */
import { api } from "./api.js";
import { find } from "./dom.js";

// data-confirm on a form or its button asks before submitting.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? /** @type {HTMLElement} */ (event.target).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// data-autosubmit on a form submits it at every change.
document.addEventListener("change", (event) => {
  const form = /** @type {HTMLInputElement} */ (event.target).form;
  if (form?.hasAttribute("data-autosubmit")) form.requestSubmit();
});

// data-copy on a button copies its value.
document.addEventListener("click", async (event) => {
  const target = /** @type {Element} */ (event.target);
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.removeAttribute("open");
  }
  if (target instanceof HTMLElement && target.dataset.copy) {
    await navigator.clipboard.writeText(target.dataset.copy);
    target.textContent = "Copied";
  }
});

/**
 * Follow the job or run that `progress.html` shows, and reload the page when it ends.
 * @param {HTMLElement} box
 */
async function follow(box) {
  const url = box.dataset.follow ?? "";
  const message = find("[data-message]", HTMLElement, box);
  box.querySelector("[data-cancel]")?.addEventListener("click", () => api("POST", `${url}cancel/`).catch(() => {}));
  for (let pause = 100; ; pause = Math.min(pause * 1.1, 1000)) {
    try {
      const job = await api("GET", url);
      if (job.status !== "queued" && job.status !== "running") return location.reload();
      find("progress", HTMLProgressElement, box).value = job.progress;
      message.textContent = job.message || (job.status === "queued" ? "Waiting for its turn" : "Working");
    } catch (error) {
      message.textContent = /** @type {Error} */ (error).message;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

for (const box of document.querySelectorAll("[data-follow]")) follow(/** @type {HTMLElement} */ (box));

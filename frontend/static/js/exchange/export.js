/** Keeps the downloads in step with the choices, and says what COCO and YOLO would leave out. */
import { api } from "../api.js";
import { find } from "../dom.js";

const form = find("#choices", HTMLFormElement);
const downloads = find("#downloads");
let latest = new AbortController();

async function countLeftOut() {
  const { signal } = latest;
  for (const note of downloads.querySelectorAll("[data-summary]")) {
    const summary = await api("GET", note.getAttribute("data-summary") ?? "", undefined, { signal }).catch(() => null);
    note.textContent = summary?.left_out.join(" ") ?? "";
  }
}

/**
 * Other pages reload when their job ends. Here that would cancel a download that is waiting for it.
 * @param {HTMLElement} notice
 */
async function followMeasuring(notice) {
  const job = await api("GET", notice.dataset.job ?? "").catch(() => null);
  if (job && job.status !== "queued" && job.status !== "running") {
    find("p", HTMLElement, notice).textContent = job.error || `The measuring is ${job.status}.`;
  } else setTimeout(followMeasuring, 1000, notice);
  if (job) find("progress", HTMLProgressElement, notice).value = job.progress;
}

form.addEventListener("change", async (event) => {
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value) query.append(name, String(value));
  const address = `${location.pathname}?${query}`;
  if (/** @type {Element} */ (event.target).hasAttribute("data-reload")) return location.assign(address);
  latest.abort();
  const { signal } = (latest = new AbortController());
  // The old links must not be followed meanwhile: they would give other drawings than the form shows.
  downloads.inert = true;
  downloads.ariaBusy = "true";
  try {
    const text = await (await fetch(address, { signal })).text();
    const page = new DOMParser().parseFromString(text, "text/html");
    downloads.replaceChildren(...find("#downloads", HTMLElement, page).children);
    find("#covered").textContent = find("#covered", HTMLElement, page).textContent;
  } catch {
    return signal.aborted || location.assign(address);
  }
  history.replaceState(null, "", address);
  downloads.inert = false;
  downloads.ariaBusy = "false";
  countLeftOut();
});

countLeftOut();
if (document.querySelector("#measuring")) followMeasuring(find("#measuring"));

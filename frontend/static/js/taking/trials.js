/** One trial at a time. The server says which is next, so a reload, a second tab or a lost reply changes nothing. */
import { api, ApiError } from "../api.js";
import { element, find } from "../dom.js";

/** @typedef {{number: number, images: string[]}} Trial */
/** @typedef {{answered: number, total: number, trials: Trial[]}} Progress The current trial, and the next. */

const RETRY_MILLISECONDS = 1500;
const form = find("#trial", HTMLFormElement);
const pictures = find("#pictures");
const next = find("#next", HTMLButtonElement);
const trouble = find("#trouble");
const address = `${form.dataset.home}trials/`;
const picksDesign = pictures.role === "radiogroup";
const options = () => [...form.querySelectorAll("input")];

/** @type {Map<string, Promise<HTMLImageElement>>} */
const loading = new Map();

/** @param {string} url */
function load(url) {
  let loaded = loading.get(url);
  if (!loaded) {
    const image = element("img", { src: url, alt: picksDesign ? "" : "The image to judge", draggable: "false" });
    loaded = image.decode().then(() => image);
    loaded.catch(() => loading.delete(url));
    loading.set(url, loaded);
  }
  return loaded;
}

/**
 * @param {HTMLImageElement} image
 * @param {number} place
 */
function framed(image, place) {
  image.style.setProperty("--shape", String(image.naturalWidth / image.naturalHeight));
  if (!picksDesign) return element("div", {}, image);
  const number = String(place + 1);
  const input = element("input", { type: "radio", name: "place", value: place, "aria-label": `Design ${number}`, disabled: true });
  return element("label", { class: "design" }, input, element("span", {}, image, element("b", { "aria-hidden": "true" }, number)));
}

/** @param {boolean} ready */
function accept(ready) {
  form.reset();
  form.ariaBusy = String(!ready);
  next.disabled = true;
  for (const option of options()) option.disabled = !ready;
  if (!ready) pictures.replaceChildren();
}

/**
 * Show the current trial's images all at once, and resolve to the answer.
 * @param {Progress} progress
 * @returns {Promise<FormData>}
 */
async function ask({ answered, total, trials: [trial, following] }) {
  const images = await Promise.all(trial.images.map(load));
  for (const url of trial.images) loading.delete(url);
  following?.images.forEach(load);
  trouble.hidden = true;
  find("#where").textContent = `${answered + 1} of ${total}`;
  find("progress", HTMLProgressElement).value = answered / total;
  next.textContent = following ? "Next" : "Finish";
  pictures.replaceChildren(...images.map(framed));
  // The first frame paints the images, so they are visible when the second begins.
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  const shown = performance.now();
  let chosen = shown;
  accept(true);
  form.onchange = () => {
    chosen = performance.now();
    next.disabled = false;
  };
  return new Promise((resolve) => {
    form.onsubmit = () => {
      const answer = new FormData(form);
      answer.set("number", String(trial.number));
      answer.set("milliseconds", String(Math.round(chosen - shown)));
      accept(false);
      resolve(answer);
    };
  });
}

async function run() {
  /** @type {FormData | undefined} */
  let unsent;
  for (;;) {
    try {
      /** @type {Progress} */
      const progress = await api(unsent ? "POST" : "GET", address, unsent, { signal: AbortSignal.timeout(30_000) });
      unsent = undefined;
      if (!progress.trials.length) return location.reload();
      unsent = await ask(progress);
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      if (status === 409) unsent = undefined;
      else if (status >= 400 && status < 500) return location.reload();
      else {
        trouble.textContent = `${unsent ? "Your answer is not saved yet" : "The image has not arrived"}. Trying again…`;
        trouble.hidden = false;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  }
}

form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
  const key = event.key.toUpperCase();
  const option = options().find((each, place) => key === each.ariaKeyShortcuts || key === String(place + 1));
  option?.focus();
  option?.click();
  if (key === "ENTER" && event.target === document.body) next.click();
});
run();

/** The view. The address holds all of it, and the server works out from it what every part shows. */
import { api } from "../api.js";
import { find, pageData } from "../dom.js";

/**
 * @type {{run: number, api: string, drawings_api: string, drawing_pages: string, run_pages: string, is_lead: boolean,
 *   longest_name: number, variables: string[], colours: string[], defaults: Record<string, string>}}
 */
export const page = pageData("explorer-data");
export const NO_SELECTION = { cluster: "", "in-lasso": "", "near-to": "", "also-in": "" };
/** What the gallery, the charts and the downloads must share. */
export const SUBSET = ["clusters", "x", "y", ...Object.keys(NO_SELECTION), ...page.variables];
/** @type {(() => void)[]} */
const listeners = [];

/** @param {string} name */
export function values(name) {
  return new URLSearchParams(location.search).getAll(name).filter(Boolean);
}

/** @param {string} name */
export function value(name) {
  return values(name).at(-1) ?? page.defaults[name] ?? "";
}

/** @param {string[]} names */
export function query(names) {
  return new URLSearchParams(names.flatMap((name) => values(name).map((one) => [name, one]))).toString();
}

/**
 * @param {Record<string, string | string[]>} changes "" takes a parameter away
 * @param {{passing?: boolean}} [options] the Back button skips a passing change, such as a step of zoom
 */
export function change(changes, { passing = false } = {}) {
  const next = new URLSearchParams(location.search);
  for (const [name, given] of Object.entries(changes)) {
    next.delete(name);
    for (const one of [given].flat()) if (one && one !== page.defaults[name]) next.append(name, one);
  }
  const address = next.size ? `?${next}`.replaceAll("%2C", ",") : location.pathname;
  history[passing ? "replaceState" : "pushState"](null, "", address);
  announce();
}

/**
 * Call now, and whenever the view changes.
 * @param {() => void} listener
 */
export function watch(listener) {
  listeners.push(listener);
  listener();
}

function announce() {
  find("#problem").hidden = true;
  for (const listener of listeners) listener();
}

/**
 * Keep a part of the page in step with an endpoint. An answer to an earlier view is dropped.
 * @param {HTMLElement} part is busy while it lags behind the address
 * @param {() => string} path follows the run's address
 * @param {(answer: any) => unknown} show
 * @param {() => Promise<unknown>} [turn] what to wait for before asking
 */
export function follow(part, path, show, turn = async () => {}) {
  /** @type {string | null} */
  let wanted = null;
  let requests = 0;
  async function refresh() {
    const request = ++requests;
    wanted = path();
    part.ariaBusy = "true";
    try {
      await turn();
      const answer = request === requests && (await api("GET", page.api + wanted));
      if (request === requests) await show(answer);
      if (request === requests) part.ariaBusy = "false";
    } catch (error) {
      if (request !== requests) return;
      wanted = null;
      complain(error);
    }
  }
  watch(() => path() !== wanted && refresh());
  addEventListener("renamed", refresh);
}

/** @param {unknown} error */
export function complain(error) {
  find("#problem span").textContent = /** @type {Error} */ (error).message;
  find("#problem").hidden = false;
}

/** @param {number} id */
export function drawingPage(id) {
  return `${page.drawing_pages}${id}/?run=${page.run}&clusters=${value("clusters")}`;
}

addEventListener("popstate", announce);

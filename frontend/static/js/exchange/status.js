/** The line that says what an import is doing, with its progress and a way to cancel, or why it failed. */
import { ApiError, csrfToken } from "../api.js";
import { element, find } from "../dom.js";

/** @typedef {{report: (done: number, message: string) => void, signal: AbortSignal}} Watcher */
let latest = 0;

/**
 * Resolves to the work's result, or to null after showing its error.
 * @template T
 * @param {string} doing Empty to show no progress.
 * @param {(watcher: Watcher) => Promise<T>} work
 * @param {string} [cancelled] What to say after a cancel.
 * @returns {Promise<T | null>}
 */
export async function whileShowing(doing, work, cancelled = "Cancelled.") {
  const status = find("#status");
  const turn = ++latest;
  // A slow preview must not wipe out what the import that followed it has said.
  const show = (/** @type {Node[]} */ ...nodes) => turn === latest && status.replaceChildren(...nodes);
  const stop = new AbortController();
  const text = element("p", { class: "muted", "aria-live": "off" }, doing);
  const bar = element("progress", { "aria-label": doing });
  const cancel = element("button", { type: "button", class: "button small", onclick: () => stop.abort() }, "Cancel");
  if (doing) show(element("div", { class: "row apart" }, text, cancel), bar);

  /** @type {Watcher["report"]} */
  function report(done, message) {
    text.textContent = message;
    if (done) bar.value = done;
    else bar.removeAttribute("value");
  }

  try {
    const result = await work({ report, signal: stop.signal });
    stop.signal.throwIfAborted();
    show();
    return result;
  } catch (error) {
    if (stop.signal.aborted) show(element("p", { class: "notice" }, cancelled));
    else show(element("p", { class: "notice error" }, /** @type {Error} */ (error).message));
    return null;
  }
}

/**
 * Posts files to a call that answers line by line, and resolves to its result. Only XHR tells an upload's progress.
 * @param {string} address
 * @param {FormData} body
 * @param {Watcher} watcher
 * @returns {Promise<any>}
 */
export function upload(address, body, { report, signal }) {
  const request = new XMLHttpRequest();
  const lastLine = () => JSON.parse(request.responseText.split("\n").at(-2) ?? "{}");
  body.set("progress", "true");
  request.open("POST", address);
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.upload.onprogress = ({ loaded, total }) => report(loaded / total, "Uploading. Keep this page open.");
  request.onprogress = () => {
    const line = request.status === 200 && lastLine();
    if (line.message) report(line.progress, `${line.message}. Keep this page open.`);
  };
  signal.addEventListener("abort", () => request.abort());
  request.send(body);
  return new Promise((resolve) => (request.onloadend = resolve)).then(() => {
    if (request.status !== 200) {
      const isJson = request.getResponseHeader("Content-Type")?.startsWith("application/json");
      throw new ApiError(request.status, isJson ? JSON.parse(request.responseText) : null);
    }
    const { result, error } = lastLine();
    if (!result) throw new ApiError(error ? 400 : 500, error);
    return result;
  });
}

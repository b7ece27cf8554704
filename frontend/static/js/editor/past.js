/** Looking back: the history of this annotation, and the drawings that one has worked on. */
/** @import { Content } from "./types.js" */
/** @import { Flow } from "./flow.js" */
import { counted, element, find } from "../dom.js";
import { openDialog } from "./messages.js";
import { call } from "./session.js";

/** @typedef {Content & {drawing: number, code: string, thumbnail: string, updated: string}} OwnWork */

export const STATUS_NAMES = { draft: "Draft", submitted: "Submitted", skipped: "Skipped", returned: "Sent back" };

/** @param {string} time */
const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });

/**
 * Show a paginated list in a dialog.
 * @param {Flow} flow
 * @param {{title: string, url: string, action: string}} list
 * @param {(entry: any) => {cells: (string | Node)[], act: () => unknown}} describe
 */
async function browse(flow, { title, url, action }, describe) {
  const [rows, note] = [element("tbody"), element("p", { class: "muted" }, "Loading…")];
  const more = element(
    "button",
    { type: "button", class: "button small", hidden: true, onclick: () => load() },
    "Show more",
  );
  let page = 1;

  async function load() {
    more.hidden = true;
    try {
      await flow.outbox.quiet();
      const { results, next } = await call("GET", `${url}?page=${page}`);
      for (const { cells, act } of results.map(describe)) {
        const button = element("button", { class: "button small", onclick: act }, action);
        rows.append(element("tr", {}, ...[...cells, button].map((cell) => element("td", {}, cell))));
      }
      note.textContent = rows.children.length ? "" : "Nothing has been saved yet.";
      more.hidden = !next;
      page++;
    } catch (error) {
      note.textContent = /** @type {Error} */ (error).message;
    }
  }

  find("#past h2").textContent = title;
  find("#past .entries").replaceChildren(element("table", {}, rows), note, more);
  flow.outbox.sendAll();
  await Promise.all([load(), openDialog("#past")]);
}

/** @param {Flow} flow */
export function showHistory(flow) {
  const { store } = flow;
  if (!store.work) return;
  const list = { title: "History of this drawing", url: `${store.work.place.url}history/`, action: "Restore" };
  return browse(flow, list, (/** @type {Content & {saved: string}} */ { saved, status, marks, answers }) => ({
    cells: [
      when(saved),
      STATUS_NAMES[status],
      counted(marks.length, "mark"),
      ...(store.questions.length ? [counted(Object.keys(answers).length, "answer")] : []),
    ],
    act: () => store.edit({ marks, answers }),
  }));
}

/**
 * @param {Flow} flow
 * @param {string} url
 */
export function showOwnDrawings(flow, url) {
  const list = { title: "Your drawings", url, action: "Open" };
  return browse(flow, list, (/** @type {OwnWork} */ entry) => ({
    cells: [
      element("img", { loading: "lazy", src: entry.thumbnail, alt: "" }),
      entry.code,
      STATUS_NAMES[entry.status],
      when(entry.updated),
    ],
    act: () => flow.open(entry.drawing),
  }));
}

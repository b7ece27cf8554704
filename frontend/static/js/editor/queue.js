/** The annotator's queue. Two drawings are kept ready, with their images decoded, so that the next appears at once. */
/** @import { Sheet, Source } from "./types.js" */
/** @import { Outbox } from "./outbox.js" */
import { counted, find } from "../dom.js";
import { fetchImage } from "./picture.js";
import { call } from "./session.js";

const READY = 2;
// The server holds a drawing for an hour. After a long pause, someone else may have been given it.
const FRESH_MS = 30 * 60_000;

/** @implements {Source} */
export class Queue {
  /** @type {Sheet[]} */
  #ahead = [];
  /** @type {Sheet | null} */
  #current = null;
  /** @type {Promise<void> | null} */
  #asking = null;
  #asked = Date.now();
  #heldByOthers = 0;

  /**
   * @param {{api: string, page: string}} urls
   * @param {Outbox} outbox
   */
  constructor(urls, outbox) {
    this.urls = urls;
    this.outbox = outbox;
    addEventListener("pagehide", () => {
      call("POST", `${urls.api}release/`, { drawings: this.#inHand }, true).catch(() => {});
      this.#ahead = [];
    });
  }

  /** @param {number} drawing */
  addresses(drawing) {
    return { url: `${this.urls.api}annotations/${drawing}/`, page: `${this.urls.page}?drawing=${drawing}` };
  }

  /** @param {number} drawing */
  load(drawing) {
    return call("GET", `${this.urls.api}sheets/${drawing}/`);
  }

  async take() {
    if (Date.now() - this.#asked > FRESH_MS) this.#ahead = [];
    if (!this.#ahead.length) await this.#asking?.catch(() => {});
    if (!this.#ahead.length) await this.#ask();
    const [sheet] = this.#ahead;
    // An image that fails goes to the back, so that one broken file does not block the queue.
    if (sheet) fetchImage(sheet.drawing).catch(() => this.#ahead.push(...this.#ahead.splice(0, 1)));
    return sheet ?? null;
  }

  /** @param {Sheet} sheet */
  putBack(sheet) {
    this.#ahead.unshift(sheet);
  }

  /** @param {Sheet | null} sheet */
  showing(sheet) {
    this.#current = sheet;
    this.#ahead = this.#ahead.filter(({ drawing }) => drawing.id !== sheet?.drawing.id);
    // A failure here is met again, and shown, when the next drawing is needed.
    this.#ask().catch(() => {});
  }

  ending() {
    if (!this.#heldByOthers) return "There is nothing left for you in this task. Thank you!";
    return `Other people have ${counted(this.#heldByOthers, "drawing")} in hand. Any that they leave will come to you later.`;
  }

  get #inHand() {
    return [...(this.#current ? [this.#current] : []), ...this.#ahead].map(({ drawing }) => drawing.id);
  }

  /** One question at a time, or two answers could hold the same drawing. */
  #ask() {
    const fill = () => this.#fill();
    return (this.#asking = this.#asking?.then(fill, fill) ?? fill());
  }

  async #fill() {
    await this.outbox.quiet();
    // Until the server has heard that a drawing is finished, it would hand it out again.
    const finished = this.outbox.unsaved.filter((work) => work.finished && work.place.url.startsWith(this.urls.api));
    const exclude = [...this.#inHand, ...finished.map((work) => work.place.drawing)];
    const count = Math.max(READY - this.#ahead.length, 1);
    const { sheets, progress, held_by_others } = await call("POST", `${this.urls.api}next/`, { count, exclude });
    this.#asked = Date.now();
    this.#heldByOthers = held_by_others;
    for (const sheet of /** @type {Sheet[]} */ (sheets)) {
      if (this.#ahead.length >= READY || this.#inHand.includes(sheet.drawing.id)) continue;
      this.#ahead.push(sheet);
      fetchImage(sheet.drawing).catch(() => {});
    }
    find("#progress").textContent = `${progress.done.toLocaleString("en-GB")} done · ${progress.left.toLocaleString("en-GB")} left`;
  }
}

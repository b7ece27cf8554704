/** The annotator's queue. Two drawings are kept ready, with their images decoded, so that the next appears at once. */
/** @import { Drawing, Sheet, Source } from "./types.js" */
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
  /** @type {Drawing[]} */
  #broken = [];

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
    if (!sheet) return null;
    try {
      await fetchImage(sheet.drawing);
      return sheet;
    } catch (error) {
      // If the server answers this, the fault is in that one image, which must not block the queue.
      await this.#ask();
      this.#broken.push(sheet.drawing);
      this.#ahead = this.#ahead.filter((other) => other !== sheet);
      throw error;
    }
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
    const codes = this.#broken.map(({ code }) => code).join(", ");
    if (codes)
      return `All but these, which could not be shown: ${codes}. Reload the page to try again, or tell the lead.`;
    if (!this.#heldByOthers) return "There is nothing left for you in this task. Thank you!";
    return `Other people have ${counted(this.#heldByOthers, "drawing")} in hand. Any that they leave will come to you later.`;
  }

  get #inHand() {
    const sheets = this.#current ? [this.#current, ...this.#ahead] : this.#ahead;
    return [...sheets.map(({ drawing }) => drawing), ...this.#broken].map(({ id }) => id);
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
    find("#progress").textContent =
      `${progress.done.toLocaleString("en-GB")} done · ${progress.left.toLocaleString("en-GB")} left`;
  }
}

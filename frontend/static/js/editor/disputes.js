/** The lead's way through the drawings that raters disagree on, worst first. */
/** @import { Sheet, Source } from "./types.js" */
/** @import { Outbox } from "./outbox.js" */
import { fetchImage } from "./picture.js";
import { call } from "./session.js";

/** @implements {Source} */
export class Disputes {
  /** @type {Sheet | null} */
  #current = null;
  /** @type {Promise<Sheet | null> | null} */
  #next = null;

  /**
   * @param {{api: string, page: string}} urls
   * @param {Outbox} outbox
   */
  constructor(urls, outbox) {
    this.urls = urls;
    this.outbox = outbox;
  }

  /** @param {number} drawing */
  addresses(drawing) {
    return { url: `${this.urls.api}adjudications/${drawing}/`, page: `${this.urls.page}${drawing}/` };
  }

  /** @param {number} drawing */
  async load(drawing) {
    const { url, page } = this.addresses(drawing);
    const addresses = [`${page}drawing/`, url, `${url}ratings/`];
    const [described, annotation, comparison] = await Promise.all(addresses.map((address) => call("GET", address)));
    return { drawing: described, annotation, comparison };
  }

  take() {
    return this.#next?.catch(() => this.#following()) ?? this.#following();
  }

  putBack() {}

  /** @param {Sheet | null} sheet */
  showing(sheet) {
    this.#current = sheet;
    this.#next = this.#following();
    this.#next.catch(() => {});
  }

  ending() {
    return "No other disagreement is waiting for you in this task.";
  }

  async #following() {
    if (!this.#current) return null;
    const { url } = this.addresses(this.#current.drawing.id);
    // Asked afresh once the last decision is saved, or that drawing would still be among the worst.
    await this.outbox.quiet();
    const { next } = await call("GET", `${url}ratings/`);
    if (next === null) return null;
    const sheet = await this.load(next);
    fetchImage(sheet.drawing).catch(() => {});
    return sheet;
  }
}

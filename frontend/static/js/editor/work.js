/** One annotation on its way to the server. */
/** @import { Annotation, Content } from "./types.js" */
import { ApiError } from "../api.js";
import { merge, sameContent } from "./merge.js";
import { call } from "./session.js";

// Browsers let 64 kB of requests outlive the page.
const FEW_MARKS = 150;

/** @type {(annotation: Content) => Content} */
const contentOf = ({ status, marks, answers, comment, flagged }) => ({ status, marks, answers, comment, flagged });

/** @typedef {{url: string, page: string, drawing: number, code: string}} Place */
/** @typedef {{place: Place, base: Annotation, sent: Content | null, content: Content, seconds: number}} Kept */

export class Work {
  unsaved = false;
  saving = false;
  /** @type {Content | null} Sent with no answer yet, so the server may or may not have it. */
  sent = null;
  /** @type {ApiError | null} */
  problem = null;

  /**
   * @param {Place} place
   * @param {Annotation} base as the server last had it
   */
  constructor(place, base) {
    this.place = place;
    this.base = base;
    this.content = contentOf(base);
    this.seconds = base.seconds;
  }

  /** @param {Kept} kept */
  static from({ place, base, sent, content, seconds }) {
    return Object.assign(new Work(place, base), { sent, content, seconds, unsaved: true });
  }

  /** @returns {Kept} */
  toJSON() {
    return { place: this.place, base: this.base, sent: this.sent, content: this.content, seconds: this.seconds };
  }

  get finished() {
    return this.content.status === "submitted" || this.content.status === "skipped";
  }

  /** The server understood and said no, so sending the same again will not help. */
  get refused() {
    const status = this.problem?.status ?? 0;
    return status >= 400 && status < 500 && ![401, 408, 429].includes(status);
  }

  /**
   * Take in the server's version, if it is newer and nothing here is waiting. Otherwise the next save merges it.
   * @param {Annotation} theirs
   */
  refresh(theirs) {
    if (this.unsaved || theirs.revision <= this.base.revision) return;
    Object.assign(this, { base: theirs, content: contentOf(theirs), seconds: Math.max(this.seconds, theirs.seconds) });
  }

  /**
   * One attempt. What went unanswered is sent again before anything newer: were it skipped, a mark in it that has
   * since been deleted would come back as someone else's addition.
   * @param {() => void} keep called once the attempt is noted, before it leaves
   */
  async save(keep) {
    const again = this.sent !== null;
    const sent = (this.sent ??= this.content);
    this.saving = true;
    keep();
    try {
      await this.#put(sent, again);
      this.sent = this.problem = null;
    } catch (error) {
      this.problem = /** @type {ApiError} */ (error);
      if (this.refused) this.sent = null;
      // A later change may have mended what was refused.
      if (this.refused && this.content !== sent) this.problem = null;
    }
    this.saving = false;
  }

  /**
   * @param {Content} sent
   * @param {boolean} again
   */
  async #put(sent, again) {
    const status = sent.status === "returned" ? "draft" : sent.status;
    const body = { ...sent, status, revision: this.base.revision, seconds: Math.round(this.seconds * 10) / 10 };
    try {
      this.base = await call("PUT", this.place.url, body, sent.marks.length <= FEW_MARKS);
      this.unsaved = this.content !== sent;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      const theirs = /** @type {Annotation} */ (error.body);
      const ancestor = again ? await this.#ancestor(sent, theirs) : this.base;
      this.content = merge(sent, this.content, merge(ancestor, sent, theirs));
      this.unsaved = this.content.status !== theirs.status || !sameContent(this.content, theirs);
      this.base = theirs;
      this.seconds = Math.max(this.seconds, theirs.seconds);
    }
  }

  /**
   * A save that left as its tab closed has usually arrived, and the work may have gone on elsewhere for days.
   * The history shows whether it did, so that it cannot overrule what came after it.
   * @param {Content} sent
   * @param {Annotation} theirs
   * @returns {Promise<Content>}
   */
  async #ancestor(sent, theirs) {
    const { base } = this;
    if (theirs.revision <= base.revision + 1) return base;
    /** @type {{results: Annotation[]}} */
    const { results } = await call("GET", `${this.place.url}history/?page_size=${theirs.revision - base.revision}`);
    const arrived = results.some(
      ({ revision, status, marks, answers }) =>
        revision > base.revision && status === sent.status && sameContent({ ...sent, marks, answers }, sent),
    );
    return arrived ? { ...base, status: sent.status, marks: sent.marks, answers: sent.answers } : base;
  }
}

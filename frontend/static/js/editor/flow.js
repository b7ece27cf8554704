/** Going from drawing to drawing: submit, skip and back, with guards against doing so by accident. */
/** @import { Sheet, Source } from "./types.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Store } from "./store.js" */
import { find } from "../dom.js";
import { ask, say, unsay } from "./messages.js";
import { fetchImage } from "./picture.js";
import { call } from "./session.js";

// Nobody judges a drawing faster than this, so a press that comes sooner was meant for the one before.
const GLANCE_MS = 500;
const RETRY_MS = 2000;
const NO_MARKS = "There are no marks yet. If the drawing shows none of these items, choose “Nothing to mark”.";

export class Flow {
  /** @type {Sheet[]} */
  trail = [];
  /** The next drawing is on its way. */
  moving = false;
  started = false;
  #arrived = -Infinity;
  #retry = 0;

  /**
   * @param {Store} store
   * @param {Outbox} outbox
   * @param {Source} source
   * @param {Picture} picture
   */
  constructor(store, outbox, source, picture) {
    this.store = store;
    this.outbox = outbox;
    this.source = source;
    this.picture = picture;
    addEventListener("focus", () => this.#refresh());
    store.watch(() => store.content.marks.length && unsay(NO_MARKS));
  }

  /**
   * @param {Sheet | null} sheet
   * @param {boolean} asked for by its address. If not, it may have been finished on a page that could not save.
   */
  start(sheet, asked) {
    if (asked) return this.#go(async () => sheet);
    if (sheet && !this.#work(sheet).finished) this.source.putBack(sheet);
    return this.#go(() => this.source.take());
  }

  /** @param {boolean} [nothingToMark] */
  async submit(nothingToMark = false) {
    const { store } = this;
    const { marks, answers, status } = store.content;
    if (!this.#mayLeave) return;
    if (store.markItems.length && !marks.length && !nothingToMark && status !== "submitted") {
      return say(NO_MARKS);
    }
    const open = store.questions.filter(
      ({ code, kind }) => (kind !== "text" || !store.markItems.length) && !(code in answers),
    );
    if (open.length && !(await ask(`Not answered: ${open.map(({ name }) => name).join(", ")}.`, "Submit all the same")))
      return;
    await this.#leave("submitted");
  }

  /** What already counts is never withdrawn by a skip, and an adjudication can simply wait. */
  get skipOnlyMovesOn() {
    const { work, sheet } = this.store;
    return !!(work?.base.submitted || work?.content.status === "submitted" || sheet?.comparison);
  }

  async skip() {
    if (this.#mayLeave) await this.#leave(this.skipOnlyMovesOn ? undefined : "skipped");
  }

  async back() {
    const previous = this.trail.at(-1);
    if (!previous || this.moving) return;
    await this.#go(
      async () => previous,
      () => {
        this.trail.pop();
        if (this.store.sheet) this.source.putBack(this.store.sheet);
      },
    );
    this.#refresh();
  }

  /** @param {number} drawing */
  async open(drawing) {
    const { work, sheet } = this.store;
    const leaving = () => sheet && !work?.finished && this.source.putBack(sheet);
    if (!this.moving) await this.#go(() => this.source.load(drawing), leaving);
  }

  get #mayLeave() {
    const { work, steps } = this.store;
    const workedOn = steps.done.length && work?.content.status === "draft";
    return work && !this.moving && (workedOn || performance.now() - this.#arrived > GLANCE_MS);
  }

  /** @param {"submitted" | "skipped"} [status] */
  async #leave(status) {
    const { work, sheet } = this.store;
    if (!work || !sheet) return;
    if (status && (status !== work.content.status || work.refused))
      this.outbox.change(work, { ...work.content, status });
    await this.#go(
      () => this.source.take(),
      () => this.trail.push(sheet),
    );
    this.#arrived = performance.now();
  }

  /**
   * The drawing in view stays until the next one's image is ready, so marks are never shown on the wrong picture.
   * @param {() => Promise<Sheet | null>} get
   * @param {() => void} [leaving]
   */
  async #go(get, leaving) {
    const { store } = this;
    const steps = store.steps.done.length;
    clearTimeout(this.#retry);
    this.moving = true;
    store.changed();
    try {
      const sheet = await get();
      const image = sheet && (await fetchImage(sheet.drawing));
      leaving?.();
      this.moving = false;
      this.#show(sheet, image);
    } catch (error) {
      this.moving = false;
      store.changed();
      say(`The drawing cannot be opened yet. ${/** @type {Error} */ (error).message}`);
      // Unless the annotator has meanwhile gone back to work on the one in view.
      this.#retry = setTimeout(
        () => store.steps.done.length === steps && !this.moving && this.#go(get, leaving),
        RETRY_MS,
      );
    }
  }

  /**
   * @param {Sheet | null} sheet
   * @param {HTMLImageElement | null} image
   */
  #show(sheet, image) {
    say("");
    this.started = true;
    if (sheet && image) this.picture.show(sheet.drawing, image);
    this.store.open(sheet, sheet && this.#work(sheet));
    this.source.showing(sheet);
    find("#ending p").textContent = this.source.ending();
    history.replaceState(null, "", this.store.work?.place.page ?? location.pathname);
  }

  /** @param {Sheet} sheet */
  #work({ drawing, annotation }) {
    return this.outbox.open(
      { ...this.source.addresses(drawing.id), drawing: drawing.id, code: drawing.code },
      annotation,
    );
  }

  /** Catch up with another tab, or with a lead's note. Should this fail, the next save does the same. */
  async #refresh() {
    const { work } = this.store;
    const annotation = work && (await call("GET", work.place.url).catch(() => null));
    if (annotation) work.refresh(annotation);
    this.store.changed();
  }
}

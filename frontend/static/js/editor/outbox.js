/** Keeps work in the browser until the server has it, and keeps trying. */
/** @import { Annotation, Content } from "./types.js" */
/** @import { Kept, Place } from "./work.js" */
import { newId } from "./geometry.js";
import { keptKeys, keptPrefix } from "./kept.js";
import { merge } from "./merge.js";
import { Work } from "./work.js";

const RETRY_MS = 2000;
const TYPING_MS = 600;

export class Outbox extends EventTarget {
  /** @type {Map<string, Work>} By address, which names the study, the task and the drawing. */
  #works = new Map();
  /** @type {Map<Work, number>} */
  #timers = new Map();
  // Each tab has its own entries, so that two cannot overwrite each other's.
  #tab = newId();
  #user;
  /** False when the browser's storage is full or switched off. */
  keeping = true;

  /** @param {string} user */
  constructor(user) {
    super();
    this.#user = user;
    this.#withStorage((storage) => this.#adopt(storage));
    this.sendAll();
    for (const event of ["online", "focus", "pagehide"]) addEventListener(event, () => this.sendAll());
    addEventListener("beforeunload", (event) => {
      this.sendAll();
      if (this.unsaved.some((work) => work.problem || work.sent !== work.content)) event.preventDefault();
    });
  }

  get unsaved() {
    return [...this.#works.values()].filter((work) => work.unsaved);
  }

  /**
   * @param {Place} place
   * @param {Annotation} annotation
   */
  open(place, annotation) {
    const work = this.#works.get(place.url) ?? new Work(place, annotation);
    this.#works.set(place.url, work);
    work.refresh(annotation);
    return work;
  }

  /**
   * @param {Work} work
   * @param {Content} content
   * @param {boolean} [typing] more is about to follow, so the server can wait for a pause
   */
  change(work, content, typing = false) {
    Object.assign(work, { content, unsaved: true });
    if (work.refused) work.problem = null;
    if (typing && !work.problem) this.#sendAfter(work, TYPING_MS);
    if (typing || work.saving || work.problem) this.#keep(work);
    else this.#send(work);
  }

  sendAll() {
    for (const work of this.unsaved) this.#send(work);
  }

  /** @param {Work} work */
  discard(work) {
    Object.assign(work, new Work(work.place, work.base));
    this.#keep(work);
  }

  /** Resolves once no save is under way, whether or not they all got through. */
  async quiet() {
    while (this.unsaved.some((work) => work.saving)) {
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
    }
  }

  /** @param {Work} work */
  async #send(work) {
    if (work.saving || !work.unsaved) return;
    clearTimeout(this.#timers.get(work));
    await work.save(() => this.#keep(work));
    if (work.unsaved && !work.problem) return void this.#send(work);
    if (work.problem && !work.refused) this.#sendAfter(work, RETRY_MS);
    this.#keep(work);
  }

  /**
   * @param {Work} work
   * @param {number} pause
   */
  #sendAfter(work, pause) {
    clearTimeout(this.#timers.get(work));
    this.#timers.set(
      work,
      setTimeout(() => this.#send(work), pause),
    );
  }

  /** @param {Work} work */
  #keep(work) {
    this.#withStorage((storage) => this.#write(storage, work));
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {Storage} storage
   * @param {Work} work
   */
  #write(storage, work) {
    const key = `${keptPrefix(this.#user)}${work.place.url} ${this.#tab}`;
    if (work.unsaved) storage.setItem(key, JSON.stringify(work));
    else storage.removeItem(key);
  }

  /**
   * Take over what this person's earlier pages left, in any task.
   * @param {Storage} storage
   */
  #adopt(storage) {
    const keys = keptKeys(storage, this.#user);
    const entries = keys.map((key) => /** @type {Kept} */ (JSON.parse(storage[key])));
    for (const kept of entries.sort((one, other) => one.base.revision - other.base.revision)) {
      const work = this.#works.get(kept.place.url);
      if (work) work.content = merge(kept.base, kept.content, work.content);
      else this.#works.set(kept.place.url, Work.from(kept));
    }
    for (const work of this.unsaved) this.#write(storage, work);
    for (const key of keys) storage.removeItem(key);
  }

  /** @param {(storage: Storage) => void} use */
  #withStorage(use) {
    try {
      use(localStorage);
      this.keeping = true;
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      this.keeping = false;
    }
  }
}

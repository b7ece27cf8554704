/** What is being edited: the sheet, the chosen item, the selected mark, and the steps to undo. */
/** @import { Content, Item, Mark, Overlay, Sheet } from "./types.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Work } from "./work.js" */
import { isBox } from "./geometry.js";
import { merge, sameContent } from "./merge.js";

/** @typedef {{before: Content, after: Content, run?: string}} Step */
/** @type {Content} */
const NOTHING = { status: "draft", marks: [], answers: {}, comment: "", flagged: false };

export class Store extends EventTarget {
  /** @type {Sheet | null} */
  sheet = null;
  /** @type {Work | null} */
  work = null;
  /** @type {Item | null} */
  chosen = null;
  /** Selected on purpose, and not just by being drawn. Only then does a drag on a box move or resize it. */
  picked = false;
  allHidden = false;
  /** @type {Set<string>} */
  hiddenItems = new Set();
  /** @type {Overlay[]} */
  overlays = [];
  /** @type {string | null} */
  #selected = null;
  /** @type {WeakMap<Work, {done: Step[], undone: Step[]}>} */
  #steps = new WeakMap();
  #outbox;
  #items;

  /**
   * @param {Item[]} items
   * @param {Outbox} outbox
   */
  constructor(items, outbox) {
    super();
    this.#items = new Map(items.map((item) => [item.code, item]));
    this.#outbox = outbox;
    this.items = items;
    this.markItems = items.filter((item) => item.offered && (item.kind === "box" || item.kind === "point"));
    this.questions = items.filter((item) => item.offered && ["choice", "rating", "text"].includes(item.kind));
    outbox.addEventListener("change", () => this.changed());
  }

  get content() {
    return this.work?.content ?? NOTHING;
  }

  get visibleMarks() {
    return this.allHidden ? [] : this.content.marks.filter((mark) => !this.hiddenItems.has(mark.item));
  }

  get selected() {
    return this.visibleMarks.find((mark) => mark.id === this.#selected) ?? null;
  }

  get steps() {
    return (this.work && this.#steps.get(this.work)) ?? { done: [], undone: [] };
  }

  /**
   * Another tab may use an item that was added after this page was opened.
   * @param {string} code
   */
  item(code) {
    return this.#items.get(code) ?? { code, name: code, colour: "#5d606b", parent: null };
  }

  /** @param {() => void} listener called now, and after every change */
  watch(listener) {
    this.addEventListener("change", listener);
    listener();
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {Sheet | null} sheet
   * @param {Work | null} work
   */
  open(sheet, work) {
    Object.assign(this, { sheet, work, allHidden: false, hiddenItems: new Set() });
    if (work) this.#steps.set(work, this.steps);
    this.select(null);
  }

  /** @param {Item | null} item */
  choose(item) {
    this.chosen = item;
    this.select(null);
  }

  /** @param {Mark | null} mark */
  select(mark) {
    this.#mark(mark, true);
    this.changed();
  }

  /** @param {string} [code] all marks, unless one item is named */
  toggleHidden(code) {
    if (code === undefined) this.allHidden = !this.allHidden;
    else if (!this.hiddenItems.delete(code)) this.hiddenItems.add(code);
    this.changed();
  }

  /**
   * @param {Mark} mark
   * @param {boolean} [select]
   */
  add(mark, select = true) {
    this.#reveal(mark);
    this.#mark(select ? mark : null, false);
    this.edit({ marks: [...this.content.marks, mark] });
  }

  /**
   * @param {Mark} mark
   * @param {string} [run]
   */
  replace(mark, run) {
    const { marks } = this.content;
    this.#reveal(mark);
    // Another tab may have deleted it in the middle of a drag.
    const index = marks.findIndex(({ id }) => id === mark.id);
    this.edit({ marks: index < 0 ? [...marks, mark] : marks.with(index, mark) }, run);
  }

  removeSelected() {
    const { selected } = this;
    if (selected) this.edit({ marks: this.content.marks.filter((mark) => mark !== selected) });
  }

  /** @param {Mark} mark */
  itemsFor(mark) {
    return this.markItems.filter((item) => (item.kind === "box") === isBox(mark));
  }

  /**
   * @param {Partial<Content>} change
   * @param {string} [run] edits in a row with the same name, such as the letters of a comment, are undone together
   */
  edit(change, run) {
    const before = this.content;
    const after = { ...before, ...change };
    if (!this.work || sameContent(before, after)) return this.changed();
    const { done, undone } = this.steps;
    const last = done.at(-1);
    if (run && last?.run === run && last.after.marks === before.marks) last.after = after;
    else done.push({ before, after, run });
    undone.length = 0;
    this.#save(after, !!run);
  }

  undo() {
    const step = this.steps.done.pop();
    if (!step) return;
    this.steps.undone.push(step);
    // Merged, so that what another tab has added since then stays.
    this.#save(merge(step.after, step.before, this.content));
  }

  redo() {
    const step = this.steps.undone.pop();
    if (!step) return;
    this.steps.done.push(step);
    this.#save(merge(step.before, step.after, this.content));
  }

  /**
   * @param {Content} content
   * @param {boolean} [typing]
   */
  #save(content, typing) {
    if (this.work) this.#outbox.change(this.work, { ...content, status: "draft" }, typing);
  }

  /**
   * @param {Mark | null} mark
   * @param {boolean} picked
   */
  #mark(mark, picked) {
    if (mark) this.#reveal(mark);
    this.#selected = mark?.id ?? null;
    this.picked = picked;
  }

  /** @param {Mark} mark */
  #reveal(mark) {
    this.allHidden = false;
    this.hiddenItems.delete(mark.item);
  }
}

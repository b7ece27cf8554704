/** The list of marks, counted by item, and the form for the selected one. */
/** @import { Mark } from "./types.js" */
/** @import { Stage } from "./stage.js" */
import { element, find } from "../dom.js";
import { centre, extent, isBox, overlap } from "./geometry.js";
import { symbol } from "./items.js";

export class MarkList {
  /** @type {Map<string, {state: string, row: HTMLElement}>} A row is rebuilt only when it would look different. */
  #rows = new Map();
  #item = find("#mark-item", HTMLSelectElement);
  #comment = find("#mark-comment", HTMLTextAreaElement);

  /** @param {Stage} stage */
  constructor(stage) {
    const { store } = stage;
    this.stage = stage;
    this.store = store;
    this.#item.addEventListener(
      "change",
      () => store.selected && store.replace({ ...store.selected, item: this.#item.value }),
    );
    // A menu that kept the focus after a click would take the next hotkey as a choice.
    this.#item.addEventListener("pointerdown", () => (this.#item.onchange = () => stage.element.focus()));
    this.#item.addEventListener("blur", () => (this.#item.onchange = null));
    this.#comment.addEventListener("input", () => {
      const { selected } = store;
      if (selected) store.replace({ ...selected, comment: this.#comment.value }, `comment ${selected.id}`);
    });
    store.watch(() => {
      this.#showList();
      this.#showSelected();
    });
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { visibleMarks, selected } = this.store;
    const from = selected ? visibleMarks.indexOf(selected) : Math.min(-direction, 0);
    this.#goTo(visibleMarks.at((from + direction) % visibleMarks.length)?.id);
  }

  /** @param {string | undefined} id */
  #goTo(id) {
    const { viewport, element } = this.stage;
    const mark = this.#find(id);
    if (!mark) return;
    this.store.select(mark);
    if (!overlap(viewport.onScreen(mark), viewport.screen)) viewport.centreOn(centre(extent(mark)));
    element.focus();
  }

  /** @param {string | undefined} id */
  #find(id) {
    return this.store.content.marks.find((mark) => mark.id === id);
  }

  #showList() {
    const { content, hiddenItems, selected } = this.store;
    /** @type {Map<string, Mark[]>} */
    const groups = new Map();
    for (const mark of content.marks) groups.get(mark.item)?.push(mark) ?? groups.set(mark.item, [mark]);
    const list = find("#marks");
    const rows = [...groups].map(([code, marks]) => {
      const state = JSON.stringify([
        hiddenItems.has(code),
        marks.map(({ id, comment }) => [id, !comment, id === selected?.id]),
      ]);
      const old = this.#rows.get(code);
      if (old?.state === state) return old.row;
      const row = this.#row(code, marks);
      const focused = old?.row.contains(document.activeElement);
      old?.row.replaceWith(row);
      if (focused) row.querySelector("button")?.focus();
      this.#rows.set(code, { state, row });
      return row;
    });
    if (rows.length !== list.children.length || rows.some((row, index) => row !== list.children[index]))
      list.replaceChildren(...rows);
    find("#mark-count").textContent = content.marks.length.toLocaleString("en-GB");
  }

  /**
   * @param {string} code
   * @param {Mark[]} marks
   */
  #row(code, marks) {
    const { store, stage } = this;
    const { name, colour } = store.item(code);
    const [hidden, selected] = [store.hiddenItems.has(code), store.selected];
    const toggle = element(
      "button",
      {
        type: "button",
        class: "item",
        "aria-pressed": String(hidden),
        "aria-label": `Hide ${name}`,
        title: hidden ? "Show" : "Hide",
        onclick: () => store.toggleHidden(code),
      },
      symbol({ colour, kind: isBox(marks[0]) ? "box" : "point" }),
      name,
    );
    const buttons = marks.map(({ id, comment }, index) => {
      const point = () => {
        const mark = this.#find(id);
        stage.show({ hovered: mark ? { mark } : null });
      };
      const attributes = {
        type: "button",
        tabindex: index ? -1 : 0,
        "aria-label": `${name} ${index + 1}`,
        "aria-current": id === selected?.id && "true",
      };
      const listeners = {
        onclick: () => this.#goTo(id),
        onpointerenter: point,
        onpointerleave: () => stage.show({ hovered: null }),
      };
      return element("button", { ...attributes, ...listeners }, `${index + 1}${comment ? "*" : ""}`);
    });
    return element("li", {}, toggle, element("span", { class: "each" }, ...buttons));
  }

  #showSelected() {
    const { store } = this;
    const { selected } = store;
    find("#selected").hidden = !selected;
    if (!selected) return;
    const items = [...new Set([...store.itemsFor(selected).map(({ code }) => code), selected.item])];
    if (items.join() !== [...this.#item.options].map(({ value }) => value).join()) {
      this.#item.replaceChildren(...items.map((code) => element("option", { value: code }, store.item(code).name)));
    }
    this.#item.value = selected.item;
    if (this.#comment.value !== (selected.comment ?? "")) this.#comment.value = selected.comment ?? "";
  }
}

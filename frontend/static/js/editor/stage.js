/** Paints the marks. Those at rest are on one canvas and the one in hand on another, so a drag repaints one mark. */
/** @import { Mark, Overlay, Point, Rect } from "./types.js" */
/** @import { Store } from "./store.js" */
/** @import { Pen } from "./shapes.js" */
import { find } from "../dom.js";
import { contains, isBox, overlap } from "./geometry.js";
import { ghost, guides, handle, handlesOf, INK, outline, POINT_RADIUS, tag } from "./shapes.js";
import { Viewport } from "./viewport.js";

// Among more marks than this, names would hide the drawing. Pointing at a mark still names it.
const MOST_NAMED = 120;

/** @typedef {{preview: Mark | null, hovered: {mark: Mark, overlay?: Overlay} | null, aim: Point | null}} Live */

export class Stage {
  viewport = new Viewport();
  /** @type {Map<string, Rect>} Where each box's name is, since it can be dragged by it. */
  tags = new Map();
  /** @type {Live} */
  #live = { preview: null, hovered: null, aim: null };
  /** @type {unknown[]} What the resting canvas shows. */
  #painted = [];
  #frame = 0;

  /**
   * @param {HTMLElement} element
   * @param {Store} store
   */
  constructor(element, store) {
    this.element = element;
    this.store = store;
    this.resting = find(".resting", HTMLCanvasElement, element);
    this.moving = find(".moving", HTMLCanvasElement, element);
    this.viewport.resize(element.getBoundingClientRect());
    new ResizeObserver(() => {
      this.viewport.resize(element.getBoundingClientRect());
      this.#paint();
    }).observe(element);
    this.viewport.addEventListener("change", () => this.show({ hovered: null }));
    store.watch(() => this.show(store.content.marks === this.#painted[0] ? {} : { hovered: null }));
  }

  /** @param {Partial<Live>} live a mark being drawn or dragged, the mark under the pointer, and where to draw guides */
  show(live) {
    Object.assign(this.#live, live);
    this.#frame ||= requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { store, viewport } = this;
    const inHand = this.#live.preview ?? store.selected;
    const hidden = store.allHidden || [...store.hiddenItems].join();
    const state = [store.content.marks, store.overlays, hidden, viewport.matrix, inHand?.id, store.chosen];
    if (state.some((part, index) => part !== this.#painted[index])) this.#paintResting(inHand);
    this.#painted = state;
    this.#paintMoving(inHand);
  }

  /** @param {Mark | null} inHand */
  #paintResting(inHand) {
    const { store, viewport } = this;
    const pen = this.#cleared(this.resting);
    for (const [rater, { marks, colour }] of store.allHidden ? [] : store.overlays.entries()) {
      for (const mark of marks.filter(({ item }) => !store.hiddenItems.has(item))) {
        pen.globalAlpha = store.chosen && store.chosen.code !== mark.item ? 0.2 : 1;
        ghost(pen, viewport.onScreen(mark), colour, rater);
      }
    }
    pen.globalAlpha = 1;
    const { screen } = viewport;
    const placed = store.visibleMarks
      .map((mark) => ({ mark, rect: viewport.onScreen(mark) }))
      .filter(({ rect }) => overlap(rect, screen));
    const resting = placed.filter(({ mark }) => mark.id !== inHand?.id);
    for (const { mark, rect } of resting) outline(pen, rect, this.#colour(mark));

    this.tags.clear();
    if (placed.length > MOST_NAMED) return;
    const points = placed.filter(({ mark }) => !isBox(mark));
    /** @type {Rect[]} */
    const taken = [];
    for (const { mark, rect } of resting) {
      const name = this.#tag(mark, rect);
      // A point among others is on a face or a hand, where a name would cover what is still to be marked.
      const room = POINT_RADIUS * (isBox(mark) ? 1 : 6);
      const crowded = points.some((other) => other.mark !== mark && contains(name, other.rect, room));
      if (crowded || taken.some((other) => overlap(name, other))) continue;
      taken.push(name);
      if (isBox(mark)) this.tags.set(mark.id, name);
      pen.drawImage(name.image, name.x, name.y, name.width, name.height);
    }
  }

  /** @param {Mark | null} inHand */
  #paintMoving(inHand) {
    const { viewport } = this;
    const { aim, hovered, preview } = this.#live;
    const pen = this.#cleared(this.moving);
    if (aim) guides(pen, aim, viewport.screen);
    for (const { mark, overlay } of [
      ...(hovered && !preview ? [hovered] : []),
      ...(inHand ? [{ mark: inHand }] : []),
    ]) {
      const rect = viewport.onScreen(mark);
      if (!overlap(rect, viewport.screen)) continue;
      const colour = overlay?.colour ?? this.#colour(mark);
      outline(pen, rect, colour, isBox(mark) && mark === inHand ? 2 : 3);
      const name = this.#tag(mark, rect, overlay);
      // The name of a point just placed would lie where the next one goes.
      if (isBox(mark) || mark !== inHand || (this.store.picked && !preview))
        pen.drawImage(name.image, name.x, name.y, name.width, name.height);
      if (mark !== inHand || !isBox(mark)) continue;
      this.tags.set(mark.id, name);
      for (const place of handlesOf(rect, viewport.screen, this.store.picked)) handle(pen, place, colour);
    }
  }

  /** @param {Mark} mark */
  #colour(mark) {
    // When raters are compared, colour says who.
    return this.store.sheet?.comparison ? INK : this.store.item(mark.item).colour;
  }

  /**
   * @param {Mark} mark
   * @param {Rect} rect
   * @param {Overlay} [overlay]
   */
  #tag(mark, rect, overlay) {
    const text = `${this.store.item(mark.item).name}${overlay ? ` · ${overlay.name}` : ""}${mark.comment ? " *" : ""}`;
    return tag(text, overlay?.colour ?? this.#colour(mark), rect, this.viewport.screen);
  }

  /** @param {HTMLCanvasElement} canvas */
  #cleared(canvas) {
    const { size } = this.viewport;
    const [width, height] = [size.width, size.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    pen.setTransform(width / size.width, 0, 0, height / size.height, 0, 0);
    pen.clearRect(0, 0, size.width, size.height);
    return pen;
  }
}

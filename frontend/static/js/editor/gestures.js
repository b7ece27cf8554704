/**
 * What a click or a drag means at a place on the stage. With an item chosen, making a mark comes first, so that one can
 * be put inside, on the edge of, or on top of another.
 */
/** @import { Edge, Mark, Overlay, Point } from "./types.js" */
/** @import { Stage } from "./stage.js" */
import {
  contains,
  distance,
  edgesNear,
  extent,
  isBox,
  moved,
  movement,
  newId,
  resized,
  spanning,
  within,
} from "./geometry.js";
import { handlesOf } from "./shapes.js";

const SMALLEST_BOX = 3;

/** @typedef {{cursor: string, mark?: Mark, shape?: (to: Point) => Mark}} Drag With no `shape`, it pans. */
/** @type {Drag} */
export const PAN = { cursor: "grab" };

export class Spot {
  /**
   * @param {Stage} stage
   * @param {Point} onStage
   * @param {boolean} finger
   */
  constructor(stage, onStage, finger) {
    this.stage = stage;
    this.store = stage.store;
    this.onStage = onStage;
    this.finger = finger;
    this.at = stage.viewport.toImage(onStage);
    this.bounds = stage.viewport.bounds;
    this.reach = (finger ? 14 : 7) / stage.viewport.scale;
  }

  /** @returns {{mark: Mark, overlay?: Overlay} | null} the point, outline or name that is here: one's own, else a rater's */
  get touched() {
    const { store } = this;
    const mark = this.#touchedAmong(store.visibleMarks);
    if (mark || store.allHidden) return mark ? { mark } : null;
    const theirs = this.#touchedAmong(
      store.overlays.flatMap(({ marks }) => marks).filter(({ item }) => !store.hiddenItems.has(item)),
    );
    return theirs ? { mark: theirs, overlay: store.overlays.find(({ marks }) => marks.includes(theirs)) } : null;
  }

  click() {
    const { store, at, bounds } = this;
    const { chosen } = store;
    if (chosen?.kind === "point") {
      // A double click must not count an eye twice.
      const twin = this.#nearestPoint(
        store.content.marks.filter((mark) => mark.item === chosen.code),
        this.reach * 0.6,
      );
      if (twin || !contains(bounds, at)) store.select(twin ?? null);
      else store.add({ id: newId(), item: chosen.code, ...within(at, bounds) });
      return;
    }
    const { touched } = this;
    if (touched?.overlay) store.add({ ...touched.mark, id: newId() });
    else
      store.select(
        touched?.mark ??
          smallest(store.visibleMarks.filter((mark) => isBox(mark) && contains(extent(mark), at))) ??
          null,
      );
  }

  /** @returns {Drag} */
  get drag() {
    const { store, at, bounds } = this;
    const { chosen, selected } = store;
    const touched = this.#touchedAmong(
      chosen?.kind === "box" ? [] : store.visibleMarks.filter((mark) => !chosen || !isBox(mark)),
    );
    for (const mark of touched && !isBox(touched) ? [touched] : [this.#grabsSelected ? selected : null, touched]) {
      if (!mark) continue;
      const edges = isBox(mark) ? edgesNear(extent(mark), at, this.reach) : [];
      if (edges.length)
        return {
          mark,
          cursor: this.#resizeCursor(edges),
          shape: (to) => resized(mark, edges, movement(at, to), bounds),
        };
      if (this.#touchedAmong([mark]) || (mark === selected && store.picked && contains(extent(mark), at))) {
        return { mark, cursor: "move", shape: (to) => moved(mark, movement(at, to), bounds) };
      }
    }
    if (!chosen || (chosen.kind === "point" && (this.finger || !contains(bounds, at)))) return PAN;
    const made = { id: newId(), item: chosen.code };
    const place = (/** @type {Point} */ to) =>
      chosen.kind === "box" ? spanning(within(at, bounds), within(to, bounds)) : within(to, bounds);
    return { cursor: "crosshair", shape: (to) => ({ ...made, ...place(to) }) };
  }

  /**
   * @param {Drag} drag
   * @param {Mark} result
   */
  finish(drag, result) {
    const { store } = this;
    const { width, height } = this.stage.viewport.onScreen(result);
    if (drag.mark) {
      if (store.selected?.id !== result.id) store.select(result);
      store.replace(result);
    } else if (!isBox(result) || Math.min(width, height) >= SMALLEST_BOX) store.add(result);
  }

  /** The next box often starts at a corner of the last, as with two legs. So one just drawn is held only by its handles. */
  get #grabsSelected() {
    const { selected, picked } = this.store;
    const { viewport } = this.stage;
    if (!selected || picked) return picked;
    const handles = handlesOf(viewport.onScreen(selected), viewport.screen, false);
    return handles.some((handle) => distance(handle, this.onStage) <= this.reach * viewport.scale);
  }

  /** @param {Mark[]} marks */
  #touchedAmong(marks) {
    const onBox = (/** @type {Mark} */ box) => {
      const name = this.stage.tags.get(box.id);
      return edgesNear(extent(box), this.at, this.reach).length || (name && contains(name, this.onStage, 2));
    };
    return this.#nearestPoint(marks, this.reach) ?? smallest(marks.filter((mark) => isBox(mark) && onBox(mark)));
  }

  /**
   * @param {Mark[]} marks
   * @param {number} reach
   */
  #nearestPoint(marks, reach) {
    const near = marks.filter((mark) => !isBox(mark) && distance(mark, this.at) <= reach);
    return near.sort((one, other) => distance(one, this.at) - distance(other, this.at)).at(0);
  }

  /** @param {Edge[]} edges */
  #resizeCursor(edges) {
    const turned = this.stage.viewport.angle % 180 !== 0;
    if (edges.length === 1) return (edges[0] === "left" || edges[0] === "right") !== turned ? "ew-resize" : "ns-resize";
    return (edges.includes("left") === edges.includes("top")) !== turned ? "nwse-resize" : "nesw-resize";
  }
}

/** @param {Mark[]} boxes */
function smallest(boxes) {
  const area = (/** @type {Mark} */ { width = 0, height = 0 }) => width * height;
  return boxes.sort((one, other) => area(one) - area(other)).at(0);
}

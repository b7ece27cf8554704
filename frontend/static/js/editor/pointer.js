/** Mouse, pen and touch on the stage: tells clicks from drags and pinches. */
/** @import { Point } from "./types.js" */
/** @import { Drag } from "./gestures.js" */
/** @import { Stage } from "./stage.js" */
import { preventFlings } from "../dom.js";
import { clamp, distance, movement } from "./geometry.js";
import { PAN, Spot } from "./gestures.js";

/** @type {Record<string, number>} How far a press may slip and still be a click. */
const SLIP = { mouse: 3, pen: 5, touch: 9 };
// A hand that holds a pen rests on the glass, so for this long afterwards a touch makes no mark.
const PALM_MS = 1500;

export class Pointer {
  /** Space is held. */
  panning = false;
  /** @type {{id: number, spot: Spot, drag: Drag, last: Point, clicks: boolean, dragging: boolean} | null} */
  #press = null;
  /** @type {Map<number, Point>} */
  #fingers = new Map();
  #penSeen = -Infinity;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    const { element } = stage;
    element.addEventListener("pointerdown", (event) => this.#down(event));
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#up(event));
    element.addEventListener("pointercancel", (event) => this.#up(event));
    element.addEventListener("pointerleave", () => stage.show({ aim: null, hovered: null }));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    preventFlings(element);
  }

  get busy() {
    return this.#press !== null;
  }

  cancel() {
    this.#press = null;
    this.stage.show({ preview: null });
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const [place, finger] = [this.#place(event), event.pointerType === "touch"];
    if (finger && this.#press && !this.#press.spot.finger) return;
    this.stage.element.setPointerCapture(event.pointerId);
    if (finger) this.#fingers.set(event.pointerId, place);
    else this.#fingers.clear();
    this.cancel();
    if (this.#fingers.size > 1) return;
    const spot = new Spot(this.stage, place, finger);
    const clicks = event.button === 0 && !this.panning && !(finger && event.timeStamp - this.#penSeen < PALM_MS);
    this.#press = { id: event.pointerId, spot, drag: clicks ? spot.drag : PAN, last: place, clicks, dragging: false };
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { stage } = this;
    const [place, press] = [this.#place(event), this.#press];
    if (event.pointerType === "pen") this.#penSeen = event.timeStamp;
    if (this.#fingers.has(event.pointerId)) this.#pinch(event.pointerId, place);
    if (!press && event.pointerType !== "touch") this.#hover(place);
    if (press?.id !== event.pointerId) return;
    press.dragging ||= distance(place, press.spot.onStage) > (SLIP[event.pointerType] ?? SLIP.mouse);
    if (!press.dragging) return;
    if (press.drag.shape) stage.show({ preview: press.drag.shape(stage.viewport.toImage(place)), aim: null });
    else stage.viewport.pan(movement(press.last, place));
    press.last = place;
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const press = this.#press;
    this.#fingers.delete(event.pointerId);
    if (event.pointerType === "pen") this.#penSeen = event.timeStamp;
    if (press?.id !== event.pointerId) return;
    this.cancel();
    if (event.type === "pointercancel" || !press.clicks) return;
    if (!press.dragging) press.spot.click();
    else if (press.drag.shape)
      press.spot.finish(press.drag, press.drag.shape(this.stage.viewport.toImage(this.#place(event))));
  }

  /** @param {Point} place */
  #hover(place) {
    const { stage } = this;
    const spot = new Spot(stage, place, false);
    const [{ cursor }, hovered] = [this.panning ? PAN : spot.drag, spot.touched];
    stage.element.style.cursor = hovered?.overlay && stage.store.chosen?.kind !== "point" ? "copy" : cursor;
    stage.show({ hovered, aim: cursor === "crosshair" && stage.store.chosen?.kind === "box" ? place : null });
  }

  /**
   * @param {number} id
   * @param {Point} place
   */
  #pinch(id, place) {
    const before = this.#fingers.get(id) ?? place;
    this.#fingers.set(id, place);
    const other = [...this.#fingers].find(([finger]) => finger !== id)?.[1];
    if (!other) return;
    const between = (/** @type {Point} */ { x, y }) => ({ x: (x + other.x) / 2, y: (y + other.y) / 2 });
    this.stage.viewport.zoom(
      Math.max(distance(place, other), 1) / Math.max(distance(before, other), 1),
      between(before),
    );
    this.stage.viewport.pan(movement(between(before), between(place)));
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
    // A pinch on a trackpad arrives as small steps with Ctrl.
    this.stage.viewport.zoom(2 ** clamp(-pixels / (event.ctrlKey ? 70 : 300), -0.5, 0.5), this.#place(event));
  }

  /** @param {MouseEvent} event */
  #place({ clientX, clientY }) {
    return movement(this.stage.element.getBoundingClientRect(), { x: clientX, y: clientY });
  }
}

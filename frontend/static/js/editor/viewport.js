/** Zoom, pan and rotation: the one mapping between pixels of the upright original and pixels of the stage. */
/** @import { Point, Rect } from "./types.js" */
import { centre, clamp, within } from "./geometry.js";

const MARGIN = 20;

export class Viewport extends EventTarget {
  size = { width: 1, height: 1 };
  /** @type {Rect} The part of the original that is shown. */
  bounds = { x: 0, y: 0, width: 1, height: 1 };
  /** The lead's rotation plus the annotator's, clockwise. */
  angle = 0;
  scale = 1;
  matrix = new DOMMatrix();
  #inverse = new DOMMatrix();
  #middle = { x: 0, y: 0 };
  #fitted = true;

  /**
   * @param {Rect} bounds
   * @param {number} angle
   */
  reset(bounds, angle) {
    Object.assign(this, { bounds, angle });
    this.fit();
  }

  /** @param {{width: number, height: number}} size */
  resize({ width, height }) {
    this.size = { width, height };
    if (this.#fitted) this.fit();
    else this.#look(this.#middle, this.scale);
  }

  /** @returns {Rect} */
  get screen() {
    return { x: 0, y: 0, ...this.size };
  }

  get #fittingScale() {
    const { width, height } = this.bounds;
    const [across, down] = this.angle % 180 ? [height, width] : [width, height];
    return Math.max(Math.min((this.size.width - 2 * MARGIN) / across, (this.size.height - 2 * MARGIN) / down), 0.001);
  }

  fit() {
    this.#look(centre(this.bounds), this.#fittingScale);
    this.#fitted = true;
  }

  rotate() {
    this.angle = (this.angle + 90) % 360;
    this.resize(this.size);
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed] the place on the stage that stays still
   */
  zoom(factor, fixed = centre(this.screen)) {
    const scale = clamp(this.scale * factor, this.#fittingScale / 2, Math.max(this.#fittingScale * 8, 16));
    const [{ x, y }, share] = [this.toImage(fixed), this.scale / scale];
    this.#look({ x: x + (this.#middle.x - x) * share, y: y + (this.#middle.y - y) * share }, scale);
  }

  /** @param {Point} by on the stage */
  pan(by) {
    const { x, y } = centre(this.screen);
    this.centreOn(this.toImage({ x: x - by.x, y: y - by.y }));
  }

  /** @param {Point} point */
  centreOn(point) {
    this.#look(point, this.scale);
  }

  /** @type {(point: Point) => Point} */
  toImage = (point) => applied(this.#inverse, point);

  /** @type {(point: Point) => Point} */
  toScreen = (point) => applied(this.matrix, point);

  /**
   * @param {Point & Partial<Rect>} shape
   * @returns {Rect}
   */
  onScreen({ x, y, width = 0, height = 0 }) {
    const [one, other] = [this.toScreen({ x, y }), this.toScreen({ x: x + width, y: y + height })];
    const [left, top] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
    return { x: left, y: top, width: Math.abs(one.x - other.x), height: Math.abs(one.y - other.y) };
  }

  /**
   * @param {Point} middle
   * @param {number} scale
   */
  #look(middle, scale) {
    this.#middle = within(middle, this.bounds);
    this.#fitted = false;
    this.scale = scale;
    const { x, y } = centre(this.screen);
    this.matrix = new DOMMatrix()
      .translate(x, y)
      .scale(scale)
      .rotate(this.angle)
      .translate(-this.#middle.x, -this.#middle.y);
    this.#inverse = this.matrix.inverse();
    this.dispatchEvent(new Event("change"));
  }
}

/** @type {(matrix: DOMMatrix, point: Point) => Point} */
const applied = ({ a, b, c, d, e, f }, { x, y }) => ({ x: a * x + c * y + e, y: b * x + d * y + f });

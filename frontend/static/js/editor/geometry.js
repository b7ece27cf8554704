/** Making, moving and resizing marks. A drag is the mark as it was grabbed plus the whole movement, so nothing drifts. */
/** @import { Edge, Mark, Point, Rect } from "./types.js" */

/** @param {number} value */
const rounded = (value) => Math.round(value * 100) / 100;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(one: Point, other: Point) => number} */
export const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

/** @type {(from: Point, to: Point) => Point} */
export const movement = (from, to) => ({ x: to.x - from.x, y: to.y - from.y });

/** @param {Mark} mark */
export const isBox = (mark) => mark.width !== undefined;

/** @type {(mark: Mark) => Rect} */
export const extent = ({ x, y, width = 0, height = 0 }) => ({ x, y, width, height });

/** @type {(rect: Rect) => Point} */
export const centre = (rect) => ({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 });

/** @type {(rect: Rect, point: Point, margin?: number) => boolean} */
export const contains = (rect, { x, y }, margin = 0) =>
  x >= rect.x - margin &&
  x <= rect.x + rect.width + margin &&
  y >= rect.y - margin &&
  y <= rect.y + rect.height + margin;

/** @type {(one: Rect, other: Rect) => boolean} */
export const overlap = (one, other) =>
  one.x <= other.x + other.width &&
  other.x <= one.x + one.width &&
  one.y <= other.y + other.height &&
  other.y <= one.y + one.height;

/** @type {(point: Point, bounds: Rect) => Point} */
export const within = (point, bounds) => ({
  x: rounded(clamp(point.x, bounds.x, bounds.x + bounds.width)),
  y: rounded(clamp(point.y, bounds.y, bounds.y + bounds.height)),
});

/** @type {(one: Point, other: Point) => Rect} */
export const spanning = (one, other) => ({
  x: Math.min(one.x, other.x),
  y: Math.min(one.y, other.y),
  width: rounded(Math.abs(one.x - other.x)),
  height: rounded(Math.abs(one.y - other.y)),
});

/** `crypto.randomUUID` is missing on a lab's plain HTTP. */
export const newId = () => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("-");

/**
 * The mark stops at the bounds. One that a later crop cut through does not jump inside when touched.
 * @param {Mark} mark
 * @param {Point} by
 * @param {Rect} bounds
 * @returns {Mark}
 */
export function moved(mark, by, bounds) {
  const { x, y, width, height } = extent(mark);
  /** @type {(start: number, step: number, low: number, high: number) => number} */
  const along = (start, step, low, high) =>
    step ? rounded(clamp(start + step, Math.min(low, start), Math.max(high, start))) : start;
  return {
    ...mark,
    x: along(x, by.x, bounds.x, bounds.x + bounds.width - width),
    y: along(y, by.y, bounds.y, bounds.y + bounds.height - height),
  };
}

/**
 * Only the named edges move. One dragged past its opposite turns the box over.
 * @param {Mark} box
 * @param {Edge[]} edges
 * @param {Point} by
 * @param {Rect} bounds
 * @returns {Mark}
 */
export function resized(box, edges, by, bounds) {
  const { x, y, width, height } = extent(box);
  const start = within({ x: x + by.x, y: y + by.y }, bounds);
  const end = within({ x: x + width + by.x, y: y + height + by.y }, bounds);
  const rect = spanning(
    { x: edges.includes("left") ? start.x : x, y: edges.includes("top") ? start.y : y },
    {
      x: edges.includes("right") ? end.x : rounded(x + width),
      y: edges.includes("bottom") ? end.y : rounded(y + height),
    },
  );
  return rect.width && rect.height ? { ...box, ...rect } : box;
}

/**
 * The edges of a rectangle within reach of a point: two at a corner.
 * @param {Rect} rect
 * @param {Point} point
 * @param {number} reach
 * @returns {Edge[]}
 */
export function edgesNear(rect, point, reach) {
  if (!contains(rect, point, reach)) return [];
  /** @type {(offset: number, size: number, near: Edge, far: Edge) => Edge[]} */
  const along = (offset, size, near, far) => {
    const inwards = Math.min(reach, size / 4);
    return offset <= inwards ? [near] : offset >= size - inwards ? [far] : [];
  };
  return [
    ...along(point.x - rect.x, rect.width, "left", "right"),
    ...along(point.y - rect.y, rect.height, "top", "bottom"),
  ];
}

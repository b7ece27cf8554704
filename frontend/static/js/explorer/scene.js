/** Where the map's drawings are on the screen: what is under the pointer, and which have room for a thumbnail. */

/**
 * @typedef {{id: number, trace: any, index: number, x: number, y: number}} Spot
 * @typedef {Spot & {reach: number, sharing: number}} Hit `sharing` counts the drawings on exactly that spot
 */

export const THUMBNAIL = { width: 58, height: 42 };
const GAP = 2;
const EDGE = 20;
const REACH = 10;

/** The plotting area, and the scale between its pixels and the axes. */
export class Frame {
  /**
   * @param {any} plot Plotly's element
   * @param {Record<string, number>} [moving] the ranges that Plotly reports during a drag
   */
  constructor(plot, moving = {}) {
    // Plotly has no public way to ask where its axes are.
    const { xaxis, yaxis } = plot._fullLayout;
    this.left = /** @type {number} */ (xaxis._offset);
    this.top = /** @type {number} */ (yaxis._offset);
    this.width = /** @type {number} */ (xaxis._length);
    this.height = /** @type {number} */ (yaxis._length);
    /** @type {number[]} left, right, bottom and top */
    this.ranges = [xaxis, yaxis].flatMap((axis) => [0, 1].map((end) => moving[`${axis._name}.range[${end}]`] ?? axis.range[end]));
  }

  /** @param {number} x */
  across(x) {
    return this.left + ((x - this.ranges[0]) / (this.ranges[1] - this.ranges[0])) * this.width;
  }

  /** @param {number} y */
  down(y) {
    return this.top + ((this.ranges[3] - y) / (this.ranges[3] - this.ranges[2])) * this.height;
  }

  /** A pixel's place on the axes. @param {number} x @param {number} y */
  place(x, y) {
    const [left, right, bottom, top] = this.ranges;
    return [left + ((x - this.left) / this.width) * (right - left), top - ((y - this.top) / this.height) * (top - bottom)];
  }

  /** @param {number} x @param {number} y @param {number} inset */
  holds(x, y, inset = 0) {
    return x >= this.left + inset && x <= this.left + this.width - inset && y >= this.top + inset && y <= this.top + this.height - inset;
  }
}

/**
 * As many drawings as fit without overlapping. Sweeping down the map packs them tightly, and favours no colour.
 * @param {any[]} traces
 * @param {Frame} frame
 * @param {(id: number) => boolean} allowed
 */
export function withRoom(traces, frame, allowed = () => true) {
  /** @type {Spot[]} */
  const spots = [];
  for (const trace of traces.filter(({ meta }) => !meta.faded)) {
    for (const index of trace.x.keys()) {
      const [id, x, y] = [trace.customdata[index], frame.across(trace.x[index]), frame.down(trace.y[index])];
      const fits = frame.holds(x, y, EDGE);
      if (fits && allowed(id)) spots.push({ id, trace, index, x, y });
    }
  }
  spots.sort((a, b) => a.y - b.y);
  /** @type {Spot[]} */
  const placed = [];
  for (const spot of spots) {
    if (!placed.findLast((other) => Math.abs(other.x - spot.x) < THUMBNAIL.width + GAP && Math.abs(other.y - spot.y) < THUMBNAIL.height + GAP)) {
      placed.push(spot);
    }
  }
  return placed;
}

/**
 * The thumbnail at a pixel, or else the nearest dot within reach.
 * @param {any[]} traces
 * @param {Spot[]} thumbnails
 * @param {Frame} frame
 * @param {number} x
 * @param {number} y
 * @returns {Hit | undefined}
 */
export function hitAt(traces, thumbnails, frame, x, y) {
  if (!frame.holds(x, y)) return;
  const covering = thumbnails.find((spot) => Math.abs(spot.x - x) <= THUMBNAIL.width / 2 && Math.abs(spot.y - y) <= THUMBNAIL.height / 2);
  if (covering) return { ...covering, reach: THUMBNAIL.width / 2, sharing: 1 };
  /** @type {Hit | undefined} */
  let hit;
  let least = Infinity;
  for (const trace of traces) {
    for (let index = 0; index < trace.x.length; index++) {
      const [across, down] = [frame.across(trace.x[index]), frame.down(trace.y[index])];
      const distance = (across - x) ** 2 + (down - y) ** 2;
      const reach = Math.max(REACH, (trace.marker.size[index] ?? 0) / 2);
      if (hit && across === hit.x && down === hit.y) hit.sharing++;
      else if (distance < least && distance <= reach ** 2) {
        least = distance;
        hit = { id: trace.customdata[index], trace, index, x: across, y: down, reach, sharing: 1 };
      }
    }
  }
  return hit;
}

/** How marks look, in pixels of the stage: outlines with a white rim and no fill, so that the drawing keeps its colours. */
/** @import { Point, Rect } from "./types.js" */

/** @typedef {CanvasRenderingContext2D} Pen */

export const POINT_RADIUS = 5;
export const INK = "#21232b";
const FONT = '600 11px system-ui, "Noto Sans", sans-serif';
const TAG_HEIGHT = 16;
const ROOM_FOR_HANDLE = 36;
/** @type {Map<string, {width: number, image: HTMLCanvasElement}>} Drawing text is slow, and copying it is not. */
const tags = new Map();

/** @param {string} colour as #rrggbb */
function textColourOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}

/**
 * A point has no width.
 * @param {Pen} pen
 * @param {Rect} rect
 * @param {string} colour
 * @param {number} [weight]
 */
export function outline(pen, { x, y, width, height }, colour, weight = 2) {
  for (const [style, lineWidth] of /** @type {const} */ ([
    ["#fff", weight + 2],
    [colour, weight],
  ])) {
    pen.strokeStyle = style;
    pen.lineWidth = lineWidth;
    if (width) pen.strokeRect(Math.round(x), Math.round(y), Math.round(width), Math.round(height));
    else {
      pen.beginPath();
      pen.arc(x, y, POINT_RADIUS + weight - 2, 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}

/**
 * A rater's mark. Each rater has a dash and a shape as well as a colour.
 * @param {Pen} pen
 * @param {Rect} rect
 * @param {string} colour
 * @param {number} rater
 */
export function ghost(pen, rect, colour, rater) {
  if (rect.width) {
    pen.setLineDash(rater % 2 ? [3, 5] : [10, 5]);
    outline(pen, rect, colour);
    return pen.setLineDash([]);
  }
  const corners = 3 + (rater % 3);
  pen.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = (2 * Math.PI * corner) / corners;
    pen.lineTo(rect.x + 7 * Math.sin(angle), rect.y - 7 * Math.cos(angle));
  }
  pen.closePath();
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3.5 }).stroke();
  Object.assign(pen, { strokeStyle: colour, lineWidth: 2 }).stroke();
}

/**
 * Where a box's handles are: in the middle of what is in view of each edge that has room, and perhaps at the corners.
 * @param {Rect} rect
 * @param {Rect} screen
 * @param {boolean} corners
 * @returns {Point[]}
 */
export function handlesOf({ x, y, width, height }, screen, corners) {
  const [sides, ends] = [
    [x, x + width],
    [y, y + height],
  ];
  const across = (Math.max(x, 0) + Math.min(x + width, screen.width)) / 2;
  const down = (Math.max(y, 0) + Math.min(y + height, screen.height)) / 2;
  return [
    ...(width < ROOM_FOR_HANDLE ? [] : ends.map((end) => ({ x: across, y: end }))),
    ...(height < ROOM_FOR_HANDLE ? [] : sides.map((side) => ({ x: side, y: down }))),
    ...(corners ? sides.flatMap((side) => ends.map((end) => ({ x: side, y: end }))) : []),
  ];
}

/**
 * @param {Pen} pen
 * @param {Point} point
 * @param {string} colour
 */
export function handle(pen, { x, y }, colour) {
  pen.beginPath();
  pen.rect(Math.round(x) - 4, Math.round(y) - 4, 8, 8);
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: colour, lineWidth: 2 }).fill();
  pen.stroke();
}

/**
 * Lines across the stage, for lining a box up with the figure's edges.
 * @param {Pen} pen
 * @param {Point} point
 * @param {Rect} screen
 */
export function guides(pen, { x, y }, screen) {
  for (const [fillStyle, offset] of /** @type {const} */ ([
    ["#fff9", 1],
    ["#21232b99", 0],
  ])) {
    pen.fillStyle = fillStyle;
    pen.fillRect(Math.round(x) + offset, 0, 1, screen.height);
    pen.fillRect(0, Math.round(y) + offset, screen.width, 1);
  }
}

/**
 * A name to put above a mark, kept on the stage.
 * @param {string} text
 * @param {string} colour
 * @param {Rect} rect
 * @param {Rect} screen
 * @returns {Rect & {image: HTMLCanvasElement}}
 */
export function tag(text, colour, rect, screen) {
  const key = `${devicePixelRatio} ${colour} ${text}`;
  const made = tags.get(key) ?? lettered(text.length > 32 ? `${text.slice(0, 31)}…` : text, colour);
  tags.set(key, made);
  const [x, y] = rect.width
    ? [rect.x - 1, rect.y - TAG_HEIGHT - 1]
    : [rect.x + POINT_RADIUS, rect.y - TAG_HEIGHT - POINT_RADIUS - 3];
  const left = Math.min(Math.max(x, 0), screen.width - made.width);
  return {
    x: Math.round(left),
    y: Math.round(Math.max(y, 0)),
    width: made.width,
    height: TAG_HEIGHT,
    image: made.image,
  };
}

/**
 * @param {string} text
 * @param {string} colour
 */
function lettered(text, colour) {
  const image = document.createElement("canvas");
  const pen = /** @type {Pen} */ (image.getContext("2d"));
  pen.font = FONT;
  const width = Math.ceil(pen.measureText(text).width) + 8;
  Object.assign(image, { width: width * devicePixelRatio, height: TAG_HEIGHT * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.roundRect(0, 0, width, TAG_HEIGHT, 3);
  Object.assign(pen, { fillStyle: colour }).fill();
  Object.assign(pen, { font: FONT, fillStyle: textColourOn(colour) }).fillText(text, 4, 12);
  return { width, image };
}

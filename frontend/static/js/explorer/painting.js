/** Dots and thumbnails on a canvas under Plotly's axes. Plotly's SVG is slow with many points, and its WebGL needs eval. */
import { THUMBNAIL } from "./scene.js";

/** @typedef {import("./scene.js").Frame} Frame */

const LAYERS = 12;
/** Plotly's symbols, in radii. @type {Record<string, number[][]>} */
const OUTLINES = {
  diamond: [[1.3, 0], [0, 1.3], [-1.3, 0], [0, -1.3]],
  x: [[0, 0.5], [0.6, 1.1], [1.1, 0.6], [0.5, 0], [1.1, -0.6], [0.6, -1.1], [0, -0.5], [-0.6, -1.1], [-1.1, -0.6], [-0.5, 0], [-1.1, 0.6], [-0.6, 1.1]],
};

/**
 * Wipe the canvas, and confine what follows to the plotting area.
 * @param {HTMLCanvasElement} canvas
 * @param {Frame} frame
 */
export function freshContext(canvas, frame) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.rect(frame.left, frame.top, frame.width, frame.height);
  context.clip();
  return context;
}

/**
 * The traces take turns, so that the last colour does not bury the others.
 * @param {CanvasRenderingContext2D} context
 * @param {any[]} traces
 * @param {Frame} frame
 * @param {number} largest dots are no wider than this
 */
export function paintDots(context, traces, frame, largest = Infinity) {
  for (const faded of [true, undefined]) {
    for (let layer = 0; layer < LAYERS; layer++) {
      for (const { x, y, marker } of traces.filter(({ meta }) => meta.faded === faded)) {
        context.fillStyle = marker.color;
        context.globalAlpha = marker.opacity;
        for (let index = layer; index < x.length; index += LAYERS) {
          const [across, down] = [frame.across(x[index]), frame.down(y[index])];
          const size = marker.size[index] ?? marker.size;
          if (frame.holds(across, down)) dot(context, across, down, Math.min(size, largest), marker.symbol);
        }
      }
    }
  }
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @param {string} symbol
 */
function dot(context, x, y, size, symbol) {
  const radius = size / 2;
  // A square is several times quicker, and at this size looks the same.
  if (size <= 3 || symbol === "square") return context.fillRect(x - radius, y - radius, size, size);
  context.beginPath();
  if (symbol in OUTLINES) for (const [right, up] of OUTLINES[symbol]) context.lineTo(x + radius * right, y + radius * up);
  else context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/**
 * A picture in a frame of its dot's colour, centred on a pixel.
 * @param {CanvasRenderingContext2D} context
 * @param {HTMLImageElement} picture
 * @param {number} x
 * @param {number} y
 * @param {string} colour
 */
export function paintThumbnail(context, picture, x, y, colour) {
  const border = 1.5;
  const scale = Math.min((THUMBNAIL.width - 2 * border) / picture.naturalWidth, (THUMBNAIL.height - 2 * border) / picture.naturalHeight);
  const [width, height] = [picture.naturalWidth * scale, picture.naturalHeight * scale];
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(x - width / 2 - border, y - height / 2 - border, width + 2 * border, height + 2 * border, 2);
  context.fill();
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, x - width / 2, y - height / 2, width, height);
}

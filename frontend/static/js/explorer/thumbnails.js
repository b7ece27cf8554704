/** The pictures for the map of drawings, a few at a time so that filters never queue behind them. */
import { api } from "../api.js";
import { paintThumbnail } from "./painting.js";
import { THUMBNAIL, withRoom } from "./scene.js";
import { page } from "./state.js";

const AT_ONCE = 3;
const MOST_KEPT = 1500;
const PRINT_SCALE = 4;

/** @type {Map<number, Promise<HTMLImageElement | null>>} */
const asked = new Map();
/** @type {Map<number, HTMLImageElement>} */
export const loaded = new Map();
/** @type {Promise<{edit_stamps: Record<string, string>, publishable: number[]}> | undefined} */
let facts;
let batch = 0;

/** @param {number} id */
async function fetchPicture(id) {
  const { edit_stamps } = await (facts ??= api("GET", `${page.api}pictures/`));
  const picture = new Image();
  picture.src = `${page.drawings_api}${id}/image/?size=thumbnail&v=${edit_stamps[id] ?? ""}`;
  await picture.decode();
  loaded.set(id, picture);
  return picture;
}

/** A drawing whose picture cannot be had stays a dot. @param {number} id */
function picture(id) {
  if (!asked.has(id)) asked.set(id, fetchPicture(id).catch(() => null));
  return asked.get(id);
}

/**
 * Load what these spots lack. A later call takes over.
 * @param {import("./scene.js").Spot[]} spots
 * @param {(spot: import("./scene.js").Spot, picture: HTMLImageElement) => void} arrived
 */
export async function loadThumbnails(spots, arrived) {
  if (asked.size > MOST_KEPT) for (const store of [asked, loaded]) store.clear();
  const mine = ++batch;
  const waiting = spots.filter((spot) => !loaded.has(spot.id));
  async function work() {
    for (let spot; mine === batch && (spot = waiting.shift()); ) {
      const found = await picture(spot.id);
      if (found && mine === batch) arrived(spot, found);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/**
 * Plotly's `layout.images` for a figure that leaves the team. Only drawings that are publishable now are in it.
 * @param {any[]} traces
 * @param {import("./scene.js").Frame} frame
 */
export async function publishableImages(traces, frame) {
  for (const store of [asked, loaded]) store.clear();
  facts = api("GET", `${page.api}pictures/`);
  const publishable = new Set((await facts).publishable);
  const [left, right, bottom, top] = frame.ranges;
  const size = { sizex: ((right - left) * THUMBNAIL.width) / frame.width, sizey: ((top - bottom) * THUMBNAIL.height) / frame.height };
  const images = withRoom(traces, frame, (id) => publishable.has(id)).map(async ({ id, trace, index }) => {
    const found = await picture(id);
    if (!found) return [];
    const canvas = Object.assign(document.createElement("canvas"), { width: THUMBNAIL.width * PRINT_SCALE, height: THUMBNAIL.height * PRINT_SCALE });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(PRINT_SCALE, PRINT_SCALE);
    paintThumbnail(context, found, THUMBNAIL.width / 2, THUMBNAIL.height / 2, trace.marker.color);
    return [{ source: canvas.toDataURL(), xref: "x", yref: "y", x: trace.x[index], y: trace.y[index], xanchor: "center", yanchor: "middle", ...size }];
  });
  return (await Promise.all(images)).flat();
}

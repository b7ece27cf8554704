/** The drawing's image under the marks: fetched ahead, placed by the viewport, and sharpened when zoomed in. */
/** @import { Drawing } from "./types.js" */
/** @import { Viewport } from "./viewport.js" */
import { element } from "../dom.js";
import { centre } from "./geometry.js";

const KEPT = 6;
/** @type {Map<string, Promise<HTMLImageElement>>} */
const recent = new Map();

/** @param {string} src */
async function decoded(src) {
  const image = element("img", { src, draggable: "false", alt: "" });
  await image.decode().catch(() => {
    throw new Error("The drawing's image could not be loaded.");
  });
  return image;
}

/** @param {Drawing} drawing */
export function fetchImage({ image: src }) {
  const image = recent.get(src) ?? decoded(src);
  recent.delete(src);
  recent.set(src, image);
  image.catch(() => recent.delete(src));
  for (const old of [...recent.keys()].slice(0, -KEPT)) recent.delete(old);
  return image;
}

/**
 * A filter that makes this paper white, and whatever is a third darker black.
 * @param {HTMLImageElement} image
 */
function boostFor(image) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(32, 32).getContext("2d"));
  context.drawImage(image, 0, 0, 32, 32);
  const greens = context
    .getImageData(0, 0, 32, 32)
    .data.filter((_, index) => index % 4 === 1)
    .sort();
  const paper = Math.max(greens[Math.floor(greens.length * 0.8)] / 255, 0.4);
  return `brightness(${0.6 / paper}) contrast(5)`;
}

export class Picture {
  boosted = false;
  /** @type {{drawing: Drawing, image: HTMLImageElement, sharpening?: boolean} | null} */
  #shown = null;

  /**
   * @param {HTMLElement} holder
   * @param {Viewport} viewport
   */
  constructor(holder, viewport) {
    this.holder = holder;
    this.viewport = viewport;
    viewport.addEventListener("change", () => this.#place());
  }

  /**
   * @param {Drawing} drawing
   * @param {HTMLImageElement} image
   */
  show(drawing, image) {
    this.#shown = { drawing, image };
    this.#insert();
    this.viewport.reset(drawing.crop, drawing.rotation);
  }

  toggleBoost() {
    this.boosted = !this.boosted;
    this.#insert();
  }

  #insert() {
    if (!this.#shown) return;
    const { drawing, image } = this.#shown;
    image.alt = `Drawing ${drawing.code}`;
    image.style.filter = this.boosted ? boostFor(image) : "";
    this.holder.replaceChildren(image);
  }

  #place() {
    const shown = this.#shown;
    if (!shown) return;
    const {
      image,
      drawing: { crop, rotation, full_image },
    } = shown;
    const [width, height] = rotation % 180 ? [crop.height, crop.width] : [crop.width, crop.height];
    const { x, y } = centre(crop);
    // The file is already cropped and turned, so that is undone to lay it on the original.
    const matrix = this.viewport.matrix
      .translate(x, y)
      .rotate(-rotation)
      .translate(-width / 2, -height / 2);
    Object.assign(image.style, { width: `${width}px`, height: `${height}px`, transform: matrix.toString() });

    const wanted = Math.min(width, width * this.viewport.scale * devicePixelRatio);
    if (shown.sharpening || image.naturalWidth >= wanted) return;
    shown.sharpening = true;
    decoded(full_image).then(
      (full) => {
        shown.image = full;
        this.#insert();
        this.#place();
      },
      () => setTimeout(() => (shown.sharpening = false), 2000),
    );
  }
}

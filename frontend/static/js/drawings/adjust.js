/** Setting a drawing's rotation, crop and masks. Regions are always in pixels of the upright original. */
import { element, find, pageData, preventFlings, shape } from "../dom.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Region */
/** @typedef {{width: number, height: number, rotation: number, crop: Region, masks: Region[]}} Picture */

const SIDES = /** @type {const} */ (["x", "y", "width", "height"]);
const LEAST_DRAG = 4;

const form = find("#adjuster", HTMLFormElement);
const svg = find("svg", SVGSVGElement, form);
const sheet = find("g", SVGGElement, svg);
/** @type {Picture} */
let picture = pageData("picture-data");
let tool = "mask";

/** @returns {Region} */
const whole = () => ({ x: 0, y: 0, width: picture.width, height: picture.height });

function draw() {
  const { width, height, rotation, crop, masks } = picture;
  const [across, down] = rotation % 180 ? [height, width] : [width, height];
  svg.setAttribute("viewBox", `${-across / 2} ${-down / 2} ${across} ${down}`);
  sheet.setAttribute("transform", `rotate(${rotation}) translate(${-width / 2} ${-height / 2})`);
  const outlines = [whole(), crop].map((box) => `M${box.x} ${box.y}h${box.width}v${box.height}h${-box.width}z`);
  find(".outside", SVGPathElement, svg).setAttribute("d", outlines.join(""));
  find(".masks", SVGGElement, svg).replaceChildren(...masks.map((mask) => shape("rect", mask)));
}

/** The same regions as numbers, for the keyboard and for fine changes. */
function list() {
  find("#regions").replaceChildren(
    regionRow("Crop", picture.crop, "Reset", () => (picture.crop = whole())),
    ...picture.masks.map((mask, at) => regionRow(`Mask ${at + 1}`, mask, "Remove", () => picture.masks.splice(at, 1))),
  );
  draw();
}

/**
 * @param {string} name
 * @param {Region} region
 * @param {string} action
 * @param {() => unknown} remove
 */
function regionRow(name, region, action, remove) {
  const inputs = SIDES.map((side) => {
    const input = element("input", { type: "number", min: 0, required: true, value: region[side] });
    input.addEventListener("input", () => {
      region[side] = Math.max(0, Number(input.value));
      draw();
    });
    return element("label", { class: "hint" }, side, input);
  });
  const onclick = () => {
    remove();
    list();
    find("#add-mask").focus({ preventScroll: true });
  };
  const button = element("button", { class: "button small", type: "button", onclick }, action);
  const title = element("strong", {}, name);
  return element("div", { class: "row region", role: "group", "aria-label": name }, title, ...inputs, button);
}

/** @param {PointerEvent} event */
function pixelAt(event) {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet.getScreenCTM()?.inverse());
  const within = (/** @type {number} */ value, /** @type {number} */ most) => Math.min(Math.max(value, 0), most);
  return { x: Math.round(within(point.x, picture.width)), y: Math.round(within(point.y, picture.height)) };
}

/** @param {PointerEvent} press */
function drag(press) {
  if (press.button || !press.isPrimary) return;
  const start = pixelAt(press);
  const { crop, masks } = picture;
  const ended = new AbortController();
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const end = pixelAt(event);
    const [width, height] = [Math.abs(end.x - start.x), Math.abs(end.y - start.y)];
    const region = { x: Math.min(start.x, end.x), y: Math.min(start.y, end.y), width, height };
    const moved = Math.min(Math.abs(event.clientX - press.clientX), Math.abs(event.clientY - press.clientY));
    const meant = moved >= LEAST_DRAG && width > 0 && height > 0;
    picture.crop = meant && tool === "crop" ? region : crop;
    picture.masks = meant && tool === "mask" ? [...masks, region] : masks;
    draw();
  };
  const finish = () => {
    ended.abort();
    list();
  };
  svg.setPointerCapture(press.pointerId);
  svg.addEventListener("pointermove", follow, { signal: ended.signal });
  svg.addEventListener("lostpointercapture", finish, { signal: ended.signal });
}

/** @param {boolean} adjusting */
function show(adjusting) {
  form.hidden = !adjusting;
  find("#picture").hidden = adjusting;
  find(adjusting ? "[data-tool]" : "#adjust").focus();
}

/** The edits that are on the screen and not yet saved, as the API takes them. */
export function unsavedEdits() {
  const { rotation, crop, masks } = picture;
  return form.hidden || JSON.stringify(picture) === JSON.stringify(pageData("picture-data")) ? {} : { rotation, crop, masks };
}

export function enableAdjusting() {
  find("#adjust").addEventListener("click", () => {
    picture = pageData("picture-data");
    const image = find("image", SVGImageElement, svg);
    image.setAttribute("width", String(picture.width));
    image.setAttribute("height", String(picture.height));
    image.setAttribute("href", form.dataset.image ?? "");
    list();
    show(true);
  });
  find("[data-cancel-edits]").addEventListener("click", () => show(false));
  find("#add-mask").addEventListener("click", () => {
    picture.masks.push({ x: 0, y: 0, width: Math.ceil(picture.width / 4), height: Math.ceil(picture.height / 10) });
    list();
    find("#regions > :last-child input").focus();
  });
  const tools = [...form.querySelectorAll("button")].filter((button) => button.dataset.tool);
  form.addEventListener("click", (event) => {
    const { dataset } = /** @type {HTMLElement} */ (event.target);
    if (dataset.turn) {
      picture.rotation = (picture.rotation + Number(dataset.turn)) % 360;
      draw();
    }
    tool = dataset.tool ?? tool;
    for (const button of tools) button.ariaPressed = String(button.dataset.tool === tool);
  });
  svg.addEventListener("pointerdown", drag);
  preventFlings(svg);
}

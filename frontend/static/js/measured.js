/** The part of a drawing's page that shows what was measured. */
import { api } from "./api.js";
import { element, find, pageData, shape } from "./dom.js";

/**
 * @typedef {Record<string, number | null>} Values
 * @typedef {{item: string, x: number, y: number, width?: number, height?: number, colours?: Values}} Mark
 * @typedef {{recipe: string, width: number, height: number, blank: boolean, evened: boolean, features: Values,
 *   missing: Record<string, string>, marks: Mark[]}} Inspection
 */

/** @type {{url: string, image: string, colours: {key: string, label: string, swatches: string[]}[],
 *   labels: Record<string, string>, blocks: Record<string, string>, items: Record<string, {name: string, colour: string}>}} */
const setup = pageData("measured-setup");
const recipe = find("[data-recipe]", HTMLSelectElement);
const region = find("[data-region]", HTMLSelectElement);

/**
 * @param {string} selector
 * @param {Inspection} found
 * @param {Element[]} shapes
 */
function overlay(selector, found, shapes) {
  const svg = find(selector, SVGSVGElement);
  svg.setAttribute("viewBox", `0 0 ${found.width} ${found.height}`);
  svg.replaceChildren(...shapes);
}

/**
 * @param {Inspection} found
 * @param {string} view "marked", or a colour
 */
function showMask(found, view) {
  const colour = setup.colours.find(({ key }) => key === view);
  const { gravity_x: x, gravity_y: y, gravity_inertia: inertia } = found.features;
  const side = Math.min(found.width, found.height);
  const centre = { cx: (x ?? 0) * found.width, cy: (y ?? 0) * found.height, stroke: "#d55e00" };
  const spread = shape("circle", { ...centre, r: Math.sqrt(inertia ?? 0) * side });
  const dot = shape("circle", { ...centre, r: side / 50, fill: centre.stroke, stroke: "#fff" });
  overlay("[data-gravity]", found, colour || x === null ? [] : [spread, dot]);
  find("[data-mask]", HTMLImageElement).src = `${setup.url}${view}.png?recipe=${found.recipe}`;
  find("[data-mask-caption]").textContent = colour
    ? `The pixels counted as ${colour.label}.`
    : "The marked pixels, with their gravity centre (dot) and spread (circle).";
  for (const row of document.querySelectorAll("[data-colour]")) {
    row.ariaPressed = String(row.getAttribute("data-colour") === view);
  }
}

/** @param {Inspection} found */
function showColours(found) {
  const counts = (region.value && found.marks[Number(region.value)].colours) || found.features;
  const colours = setup.colours.filter(({ key }) => key !== "white" || found.recipe === "published");
  const total = colours.reduce((sum, { key }) => sum + (counts[`colour_${key}`] ?? 0), 0);
  find("[data-shares-heading]").textContent = `Share of the ${found.recipe === "published" ? "page" : "marks"}`;
  const rows = colours.map(({ key, label, swatches }) => {
    const share = (counts[`colour_${key}`] ?? 0) / (total || 1);
    const toggle = (/** @type {{currentTarget: Element}} */ { currentTarget }) =>
      showMask(found, currentTarget.ariaPressed === "true" ? "marked" : key);
    return element(
      "button",
      { class: "colour-row", "data-colour": key, onclick: toggle },
      element("span", { class: "shades" }, ...swatches.map((shade) => element("span", { style: `background:${shade}` }))),
      element("span", {}, label),
      element("progress", { value: share, "aria-hidden": "true" }),
      element("span", { class: "number" }, total ? `${(100 * share).toFixed(1)}%` : "–"),
    );
  });
  find("[data-colours]").replaceChildren(...rows);
  showMask(found, "marked");
}

/** @param {Inspection} found */
function showValues(found) {
  const listed = Object.entries(found.features).filter(([key]) => key in setup.labels && !/^(colour|has|figure|anthropomorphism)_/.test(key));
  const rows = listed.map(([key, value]) => {
    const shown = value === null ? "none" : Number.isInteger(value) ? String(value) : value.toFixed(3);
    return element("tr", {}, element("th", { scope: "row" }, setup.labels[key]), element("td", { class: "number" }, shown));
  });
  find("[data-values]").replaceChildren(...rows);
}

/** @param {Inspection} found */
function showMarks(found) {
  find("#counted-marks").hidden = !found.marks.length;
  find("#counted-marks img", HTMLImageElement).src = setup.image;
  const shapes = found.marks.map(({ item, x, y, width, height }) => {
    const colour = setup.items[item].colour;
    return width && height
      ? shape("rect", { x, y, width, height, stroke: colour })
      : shape("circle", { cx: x, cy: y, r: found.width / 110, fill: colour, stroke: "#fff" });
  });
  overlay("#counted-marks svg", found, shapes);
  const used = [...new Set(found.marks.map(({ item }) => item))].map((code) => setup.items[code]);
  const swatch = (/** @type {string} */ colour) => element("span", { class: "swatch", style: `background:${colour}` });
  find("[data-legend]").replaceChildren(...used.map(({ name, colour }) => element("span", {}, swatch(colour), ` ${name}`)));
  const counts = ["position", "figure", "anthropomorphism"].flatMap((block) => {
    if (block === "position" && !found.missing.position) return [];
    const parts = Object.entries(found.features)
      .filter(([key, count]) => key.startsWith(`${block}_`) && key !== `${block}_none` && count)
      .map(([key, count]) => `${key.slice(block.length + 1).replaceAll("_", " ")} ${count}`);
    const text = found.missing[block] ?? (parts.join(", ") || "no counted part");
    return [element("dt", {}, setup.blocks[block]), element("dd", {}, text)];
  });
  find("[data-counts]").replaceChildren(...counts);
}

async function load() {
  const status = find("[data-status]");
  try {
    /** @type {Inspection} */
    const found = await api("GET", `${setup.url}?recipe=${recipe.value}`);
    if (found.recipe !== recipe.value) return;
    status.hidden = !found.blank;
    status.textContent = "This sheet counts as blank, so it has no colours, gravity or form.";
    find("[data-evened]", HTMLImageElement).src = `${setup.url}evened.png?recipe=${found.recipe}`;
    find("[data-evened-caption]").textContent = found.evened ? "The paper was evened to white." : "Measured as scanned.";
    const boxes = found.marks.flatMap(({ item, colours }, index) =>
      colours ? [new Option(`Box ${index + 1}: ${setup.items[item].name}`, String(index))] : [],
    );
    region.replaceChildren(new Option("Whole sheet", ""), ...boxes);
    region.hidden = !boxes.length;
    region.onchange = () => showColours(found);
    showColours(found);
    showValues(found);
    showMarks(found);
    find("[data-result]").hidden = false;
  } catch (error) {
    status.hidden = false;
    status.textContent = /** @type {Error} */ (error).message;
  }
}

recipe.addEventListener("change", load);
load();

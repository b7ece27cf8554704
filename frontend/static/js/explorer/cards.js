/** A card for each cluster. */
import { api } from "../api.js";
import { counted, element, find } from "../dom.js";
import { swatch } from "./gallery.js";
import { NO_SELECTION, SUBSET, change, complain, drawingPage, page, query, value } from "./state.js";

/**
 * @typedef {{variable: string, groups: string[], colours: string[], counts: number[], shares: number[], unknown: number}} Composition
 * @typedef {{cluster: number, name: string, size: number, selected: number, stability: number, traits: string[],
 *   typical: import("./gallery.js").Tile[], colours: {name: string, colour: string, share: number}[],
 *   parts: {name: string, mean: number}[], places: {name: string, x: number[], y: number[]}[], composition: Composition[]}} Card
 */

const PAGE = { width: 141, height: 100 };
const SETTLE_MS = 400;
const box = find("#cards");
const percent = new Intl.NumberFormat("en-GB", { style: "percent" }).format;

/** Mean images are slow to make, so they are asked for one at a time, and only once they have come into sight. */
let meanImages = Promise.resolve();
const inSight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    inSight.unobserve(target);
    const picture = /** @type {HTMLImageElement} */ (target);
    const settled = new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    meanImages = Promise.all([meanImages, settled]).then(() => {
      if (!picture.isConnected) return;
      picture.src = picture.dataset.source ?? "";
      return picture.decode().catch(() => {});
    });
  }
});

/** @param {Card[]} cards */
export function showCards(cards) {
  const mostOfAPart = Math.max(...cards.flatMap((card) => card.parts.map((part) => part.mean)), 1);
  const total = cards.reduce((sum, card) => sum + card.size, 0);
  const typing = box.querySelector("input:focus");
  const meansBefore = [...box.querySelectorAll("img")].filter((picture) => picture.dataset.source && picture.src);
  inSight.disconnect();
  // A name that is being typed must outlast the answer to the one saved just before it.
  if (typing instanceof HTMLInputElement && typing.dataset.view === location.search) return observeMeans();
  box.replaceChildren(
    ...cards.map((card) =>
      element("article", { class: "card cluster", style: `--colour:${page.colours[card.cluster - 1]}` }, heading(card, total), ...(card.selected ? body(card, mostOfAPart) : [])),
    ),
  );
  for (const picture of box.querySelectorAll("img")) {
    const same = meansBefore.find((before) => before.dataset.source === picture.dataset.source);
    if (same) picture.replaceWith(same);
  }
  observeMeans();
}

function observeMeans() {
  for (const picture of box.querySelectorAll("img[data-source]:not([src])")) inSight.observe(picture);
}

/** @param {Card} card @param {number} total */
function heading(card, total) {
  const title = `Cluster ${card.cluster}`;
  const address = `${page.api}clusters/${card.cluster}/?clusters=${value("clusters")}`;
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => api("PUT", address, { name: target.value }).then(() => dispatchEvent(new Event("renamed")), complain);
  const name = page.is_lead
    ? element("input", { value: card.name, placeholder: title, maxlength: page.longest_name, "aria-label": `Name of cluster ${card.cluster}`, title: "Click to rename", "data-view": location.search, onchange })
    : element("h3", {}, card.name || title);
  function onclick() {
    change({ ...(card.selected ? {} : NO_SELECTION), cluster: String(card.cluster) });
    scrollTo({ top: 0 });
  }
  const size = card.selected < card.size ? `${card.selected.toLocaleString("en-GB")} of ${counted(card.size, "drawing")}` : counted(card.size, "drawing");
  const facts = ` · ${percent(card.size / (total || 1))} · stability ${card.stability.toFixed(2)}`;
  return element(
    "header",
    {},
    element("b", {}, String(card.cluster)),
    name,
    element("p", { class: "hint" }, element("button", { type: "button", class: "link", title: "Show them on the map", onclick }, size), facts),
  );
}

/** @param {Card} card @param {number} mostOfAPart */
function body(card, mostOfAPart) {
  const mean = element("img", { alt: "", "data-source": `${page.api}clusters/${card.cluster}/mean.png?${query(SUBSET)}` });
  const typical = card.typical.map((tile) =>
    element("a", { class: "tile", href: tile.thumbnail && drawingPage(tile.id), title: tile.name }, element("img", { src: tile.thumbnail, alt: `Typical: ${tile.name}`, loading: "lazy" })),
  );
  const traits = card.traits.length ? card.traits : ["Near the average"];
  return [
    element("div", { class: "pictures" }, ...typical, element("figure", { class: "tile" }, mean, element("figcaption", {}, "Mean image"))),
    element(
      "div",
      { class: "portrait" },
      ...card.places.map((places) => pageOutline(places, card.cluster)),
      element("p", { class: "traits" }, ...traits.map((trait) => element("span", {}, trait))),
    ),
    card.parts.length > 0 && partBars(card.parts, mostOfAPart),
    element(
      "dl",
      {},
      ...(card.colours.length ? bar("Colours", card.colours.map(({ name, colour, share }) => ({ name: name.toLowerCase(), colour, size: share, text: percent(share) }))) : []),
      ...card.composition.flatMap(compositionBar),
    ),
  ];
}

/** @param {Composition} composition */
function compositionBar({ variable, groups, colours, counts, shares, unknown }) {
  const raw = Boolean(value("raw-counts"));
  const pieces = groups.map((name, index) => ({ name, colour: colours[index], size: (raw ? counts : shares)[index], text: raw ? String(counts[index]) : percent(shares[index]) }));
  if (raw) pieces.push({ name: "unknown", colour: "#eeede9", size: unknown, text: String(unknown) });
  return bar(variable, pieces);
}

/**
 * @param {string} title
 * @param {{name: string, colour: string, size: number, text: string}[]} pieces
 */
function bar(title, pieces) {
  const present = pieces.filter((piece) => piece.size > 0);
  const whole = present.reduce((sum, piece) => sum + piece.size, 0);
  const spans = present.map((piece) => element("span", { style: `flex:${piece.size / whole};background:${piece.colour}`, title: `${piece.name}: ${piece.text}` }));
  const largest = present.toSorted((a, b) => b.size - a.size)[0];
  const told = present.map((piece) => `${piece.name} ${piece.text}`).join(", ");
  return [
    element("dt", { title }, title),
    element("dd", { class: "bar" }, element("div", { role: "img", "aria-label": told || "unknown" }, ...spans)),
    element("dd", { class: "largest", title: largest?.name }, ...(largest ? [swatch(largest.colour), element("span", {}, largest.name), largest.text] : ["unknown"])),
  ];
}

/** @param {Card["parts"]} parts @param {number} most */
function partBars(parts, most) {
  const rows = parts.map(({ name, mean }) =>
    element("li", {}, element("span", { title: name }, name), element("i", { style: `width:${(100 * mean) / most}%` }), element("span", {}, mean.toFixed(1))),
  );
  return element("div", {}, element("p", { class: "hint" }, "Mean counts"), element("ul", { class: "parts" }, ...rows));
}

/** @param {Card["places"][number]} places @param {number} cluster */
function pageOutline({ name, x, y }, cluster) {
  const scale = 2;
  const canvas = element("canvas", { width: PAGE.width * scale, height: PAGE.height * scale, role: "img", "aria-label": `${name} of each drawing, on a page` });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(context, { fillStyle: page.colours[cluster - 1], globalAlpha: 0.55 });
  x.forEach((across, index) => {
    context.beginPath();
    context.arc(across * canvas.width, y[index] * canvas.height, 2 * scale, 0, 2 * Math.PI);
    context.fill();
  });
  return element("figure", {}, canvas, element("figcaption", { class: "hint" }, name));
}

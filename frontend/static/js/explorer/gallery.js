/** The drawings in view, as thumbnails beside the map. */
import { api } from "../api.js";
import { element, find } from "../dom.js";
import { NO_SELECTION, SUBSET, change, complain, drawingPage, follow, page, query, value, watch } from "./state.js";

/** @typedef {{id: number, name: string, thumbnail: string | null, cluster: number, cluster_name: string, facts: string[]}} Tile */

const PAGE_SIZE = 24;

/** @param {() => Promise<unknown>} turn */
export function startGallery(turn) {
  const list = find("#gallery");
  const more = find("#more-drawings");
  const path = () => `drawings/?page_size=${PAGE_SIZE}&${query([...SUBSET, "sort-by"])}`;
  /** @param {{count: number, results: Tile[]}} answer */
  function append({ count, results }) {
    list.append(...results.map(item));
    more.hidden = list.childElementCount >= count;
  }
  /** @param {{count: number, results: Tile[]}} answer */
  function replace(answer) {
    list.replaceChildren();
    find(".gallery-scroll").scrollTop = 0;
    append(answer);
  }
  follow(list, path, replace, turn);
  watch(() => {
    find("[data-set=sort-by]").hidden = Boolean(value("near-to"));
    list.classList.toggle("uncoloured", Boolean(value("colour-by")));
  });

  more.addEventListener("click", async () => {
    const [asked, last] = [path(), list.lastChild];
    const answer = await api("GET", `${page.api}${asked}&page=${Math.floor(list.childElementCount / PAGE_SIZE) + 1}`).catch(complain);
    if (answer && asked === path() && last === list.lastChild) append(answer);
  });
}

/** @param {string} colour */
export function swatch(colour) {
  return element("i", { class: "swatch", style: `background:${colour}` });
}

/** @param {Tile} tile */
function item(tile) {
  const similar = () => change({ ...NO_SELECTION, "near-to": String(tile.id) });
  return element(
    "li",
    { "data-drawing": tile.id },
    element(
      "a",
      { class: "tile", href: tile.thumbnail && drawingPage(tile.id), title: [tile.name, tile.cluster_name, ...tile.facts].join("\n") },
      element("img", { src: tile.thumbnail, alt: "", loading: "lazy" }),
      element("span", {}, swatch(page.colours[tile.cluster - 1]), tile.name),
    ),
    element("button", { type: "button", class: "button small similar", "aria-label": `Similar to ${tile.name}`, onclick: similar }, "Similar"),
  );
}

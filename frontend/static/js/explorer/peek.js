/** The card that shows the drawing under the pointer. */
import { api } from "../api.js";
import { element, find } from "../dom.js";
import { swatch } from "./gallery.js";
import { page, query, value } from "./state.js";

const SETTLE_MS = 40;
const GAP = 16;
const card = find(".peek");
/** @type {number | undefined} */
let wanted;
let timer = 0;

/** @param {import("./scene.js").Hit | undefined} hit */
export function peek(hit) {
  if (hit?.id === wanted) return;
  wanted = hit?.id;
  card.hidden = true;
  clearTimeout(timer);
  if (!hit) return;
  timer = setTimeout(async () => {
    /** @type {import("./gallery.js").Tile | undefined} */
    const tile = await api("GET", `${page.api}drawings/${hit.id}/?${query(["clusters", "colour-by"])}`).catch(() => {});
    if (!tile || hit.id !== wanted) return;
    card.replaceChildren(
      element("img", { src: tile.thumbnail, alt: "" }),
      element("strong", {}, tile.name),
      element("p", {}, swatch(page.colours[tile.cluster - 1]), " ", tile.cluster_name),
      element("p", { class: "muted" }, [...tile.facts, ...featureBand(hit)].join(" · ")),
      hit.sharing > 1 ? element("p", {}, `One of ${hit.sharing.toLocaleString("en-GB")} on this spot. Click to list them.`) : "",
    );
    card.hidden = false;
    const { clientWidth, clientHeight } = find("#map");
    const fitsRight = hit.x + hit.reach + GAP + card.offsetWidth < clientWidth;
    card.style.left = `${fitsRight ? hit.x + hit.reach + GAP : hit.x - hit.reach - GAP - card.offsetWidth}px`;
    card.style.top = `${Math.max(0, Math.min(hit.y - card.offsetHeight / 2, clientHeight - card.offsetHeight))}px`;
  }, SETTLE_MS);
}

/** @param {import("./scene.js").Hit} hit */
function featureBand({ trace }) {
  const byFeature = value("colour-by") && !page.variables.includes(value("colour-by")) && !trace.meta.faded;
  return byFeature ? [`${find("[data-set=colour-by]", HTMLSelectElement).selectedOptions[0].text}: ${trace.meta.name}`] : [];
}

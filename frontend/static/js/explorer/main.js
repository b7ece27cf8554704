/** The explorer of a finished run. */
import { counted, element, find } from "../dom.js";
import { downloadButtons } from "../plots.js";
import { showCards } from "./cards.js";
import { showCharts } from "./charts.js";
import { startControls } from "./controls.js";
import { showFilters, startFilters } from "./filters.js";
import { startGallery, swatch } from "./gallery.js";
import { startGestures } from "./gestures.js";
import { RunMap } from "./map.js";
import { NO_SELECTION, SUBSET, change, follow, page, query, value, watch } from "./state.js";

const SELECTIONS = { "near-to": "Neighbours", "in-lasso": "Lasso", "also-in": "Overlap", cluster: "Cluster" };
const map = new RunMap();
const mapBox = find("#map");

/** @param {{figure: import("../plots.js").Figure, drawings: number, shown: number, selected: number, filters: import("./filters.js").Filter[]}} answer */
function showMap({ figure, drawings, shown, selected, filters }) {
  showFilters(filters);
  const part = selected < drawings;
  const inView = part ? `${selected.toLocaleString("en-GB")} of ${counted(drawings, "drawing")}` : counted(drawings, "drawing");
  find("#in-view").textContent = inView;
  for (const note of document.querySelectorAll("[data-scope]")) note.textContent = part ? `For the ${inView} in view.` : "";
  const selection = Object.entries(SELECTIONS).find(([name]) => value(name))?.[1];
  Object.assign(find("#clear-selection"), { hidden: !selection, textContent: `${selection} ✕`, ariaLabel: `${selection}: clear the selection` });
  const ignored = `A new run takes all ${counted(shown, "drawing")} that the filters leave, not only the ${selected.toLocaleString("en-GB")} selected.`;
  if (page.is_lead) Object.assign(find("#rerun-note"), { hidden: selected === shown || !query(page.variables), textContent: ignored });
  showLegend(figure.data);
  return map.show(figure, drawings);
}

/** @param {any[]} traces */
function showLegend(traces) {
  const legend = find("#legend");
  const focused = [...legend.querySelectorAll("button")].findIndex((button) => button === document.activeElement);
  const entries = traces.toSorted((a, b) => Number(a.meta.faded ?? 0) - Number(b.meta.faded ?? 0)).map(({ marker, meta, x }) => {
    const parts = [marker.symbol === "x" ? "✕" : swatch(marker.color), meta.name, " ", element("span", { class: "muted" }, `(${x.length.toLocaleString("en-GB")})`)];
    const chosen = value("cluster") === String(meta.cluster);
    const onclick = () => change({ ...NO_SELECTION, cluster: chosen ? "" : String(meta.cluster) });
    return element("li", {}, meta.cluster ? element("button", { type: "button", "aria-pressed": String(chosen), onclick }, ...parts) : element("span", {}, ...parts));
  });
  legend.replaceChildren(...entries);
  legend.querySelectorAll("button")[focused]?.focus();
}

/** @param {any} answer */
function showClusters(answer) {
  showCards(answer.cards);
  showCharts(answer);
  find("#methods").textContent = find("#copy-methods").dataset.copy = answer.methods;
  find("#copy-methods").textContent = "Copy";
}

/** The map goes first, since it is what people are looking at. */
function afterMap() {
  return new Promise((resolve) => {
    const check = () => (mapBox.ariaBusy === "true" ? setTimeout(check, 20) : resolve(null));
    check();
  });
}

startControls();
startFilters();
startGestures(map);
follow(mapBox, () => `map/?${query([...SUBSET, "colour-by", "more-filters"])}`, showMap);
watch(() => mapBox.ariaBusy !== "true" && map.draw());
startGallery(afterMap);
follow(find("#cards"), () => `clusters/?${query([...SUBSET, "compose-by", "raw-counts"])}`, showClusters, afterMap);

const saveTable = () => element("a", { href: `${page.api}points.csv?${query(SUBSET)}`, download: "" }).click();
find(".map-foot").append(downloadButtons("map", () => map.forDownload(), saveTable, map.plot));

/** The verdict and the charts below the map. Those out of sight wait until the view has settled. */
import { find } from "../dom.js";
import { drawPlot } from "../plots.js";
import { change, watch } from "./state.js";

const SETTLE_MS = 1000;
let timer = 0;
/** @type {Map<Element, import("../plots.js").Figure>} */
const waiting = new Map();
/** @type {Map<Element, string>} */
const drawn = new Map();
const near = new IntersectionObserver((entries) => entries.forEach((entry) => entry.isIntersecting && draw(/** @type {HTMLElement} */ (entry.target))), {
  rootMargin: "150px",
});

/** @param {{verdict: string, verdict_text: string, choice_text: string, figures: Record<string, import("../plots.js").Figure>}} answer */
export function showCharts({ verdict, verdict_text, choice_text, figures }) {
  for (const place of document.querySelectorAll("[data-verdict]")) place.textContent = verdict[0].toUpperCase() + verdict.slice(1);
  find("#verdict-text").textContent = verdict_text;
  find("#choice-text").textContent = choice_text;
  for (const box of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-figure]"))) {
    const figure = figures[box.dataset.figure ?? ""];
    if (drawn.get(box) === JSON.stringify(figure)) continue;
    drawn.set(box, JSON.stringify(figure));
    box.style.minHeight = `${figure.layout.height}px`;
    box.ariaBusy = "true";
    waiting.set(box, figure);
    near.unobserve(box);
    near.observe(box);
  }
  drawTheRestSoon();
}

function drawTheRestSoon(pause = SETTLE_MS) {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const [box] = waiting.keys();
    if (!box) return;
    await draw(/** @type {HTMLElement} */ (box));
    drawTheRestSoon(50);
  }, pause);
}

/** @param {HTMLElement} box */
async function draw(box) {
  const figure = waiting.get(box);
  if (!figure || !waiting.delete(box)) return;
  const plot = await drawPlot(box, figure);
  // A newer figure may have come, and even begun to be drawn, in the meantime.
  box.ariaBusy = String(drawn.get(box) !== JSON.stringify(figure));
  if (!box.closest(".curves")) return;
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", (/** @type {any} */ { points: [{ x }] }) => x > 1 && change({ clusters: String(x), cluster: "" }));
}

watch(drawTheRestSoon);

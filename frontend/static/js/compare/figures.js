/** Draws the figures that the server made for this page. */
import { pageData } from "../dom.js";
import { drawPlot } from "../plots.js";

const figures = pageData("figures");
for (const box of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-figure]"))) {
  drawPlot(box, figures[box.dataset.figure ?? ""]);
}

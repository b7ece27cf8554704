/** Plotly figures on a page, each with its downloads. The page's head must include `plots.html`. */
import { element, pageData } from "./dom.js";

/**
 * Users' text in a figure must have passed through `limner.figures.plain`.
 * `table` holds the rows of the CSV download, header first, where the traces would not tell enough.
 * @typedef {{data: any[], layout: any, table?: Cell[][]}} Figure
 * @typedef {string | number | null | undefined} Cell
 */

/** @type {any} */
export const Plotly = /** @type {any} */ (window).Plotly;
export const CONFIG = { showSendToCloud: false, displayModeBar: false, responsive: true, typesetMath: false, showTips: false };
const SYNTHETIC_TITLE = document.getElementById("synthetic-title") && pageData("synthetic-title");
const PRINT_SCALE = 3;

/**
 * Draw the figure in the container, or redraw it there. Resolves to Plotly's own element.
 * @param {HTMLElement} container its `data-name` names the downloaded files
 * @param {Figure} figure
 * @returns {Promise<any>}
 */
export async function drawPlot(container, figure) {
  const earlier = /** @type {HTMLElement | null} */ (container.querySelector(".plot"));
  const plot = earlier ?? element("div", { class: "plot" });
  const name = container.dataset.name ?? "figure";
  const buttons = downloadButtons(name, () => figure, () => saveTable(name, figure.table ?? tableOf(figure)), plot);
  container.querySelector(".plot-downloads")?.remove();
  container.append(plot, buttons);
  plot.style.height = `${figure.layout.height ?? 360}px`;
  // Plotly writes into what it is given.
  const { data, layout } = structuredClone(labelled(figure));
  const drawn = await Plotly.react(plot, data, { ...layout, height: undefined, autosize: true }, CONFIG);
  // A resize that rewraps the legend leaves it lying over the data until the next drawing.
  if (!earlier) drawn.on("plotly_relayout", (/** @type {{autosize?: boolean}} */ change) => change.autosize && Plotly.redraw(plot));
  return drawn;
}

/**
 * @param {string} name
 * @param {() => Figure | Promise<Figure>} figure
 * @param {() => void} saveData
 * @param {HTMLElement} plot pictures take its size
 */
export function downloadButtons(name, figure, saveData, plot) {
  /** @param {"svg" | "png"} format */
  async function savePicture(format) {
    const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? PRINT_SCALE : 1 };
    const { data, layout } = structuredClone(labelled(await figure()));
    const encoded = await Plotly.toImage({ data, layout, config: CONFIG }, { format, ...size, imageDataOnly: true });
    const content = format === "svg" ? encoded : Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0));
    save(new Blob([content], { type: format === "svg" ? "image/svg+xml" : "image/png" }), `${name}.${format}`);
  }
  const actions = { SVG: () => savePicture("svg"), PNG: () => savePicture("png"), CSV: saveData };
  return element(
    "div",
    { class: "plot-downloads", role: "group", "aria-label": `Download ${name.replaceAll("-", " ")}` },
    "Download",
    ...Object.entries(actions).map(([label, onclick]) => element("button", { type: "button", onclick }, label)),
  );
}

/**
 * A synthetic study says so inside each figure, since a figure travels without its page.
 * @param {Figure} figure
 * @returns {Figure}
 */
export function labelled(figure) {
  return SYNTHETIC_TITLE ? { ...figure, layout: { ...figure.layout, title: structuredClone(SYNTHETIC_TITLE) } } : figure;
}

/**
 * A row for each point, bar or cell.
 * @param {Figure} figure
 * @returns {Cell[][]}
 */
function tableOf({ data, layout }) {
  /** @param {any} axis @param {any} value */
  const tick = (axis, value) => axis?.ticktext?.[axis.tickvals.indexOf(value)] ?? value;
  const grid = data.some((trace) => trace.z);
  const rows = data.flatMap((trace) => {
    /** @param {number} column @param {number} row */
    const place = (column, row) => [trace.name, tick(layout.xaxis, trace.x?.[column] ?? column), tick(layout.yaxis, trace.y?.[row] ?? row)];
    if (trace.z) return trace.z.flatMap((/** @type {Cell[]} */ cells, /** @type {number} */ row) => cells.map((z, column) => [...place(column, row), z]));
    return (trace.x ?? trace.y ?? []).map((/** @type {Cell} */ _, /** @type {number} */ index) => {
      const [name, x, y] = place(index, index);
      return [name, trace.x?.[index] == null ? null : x, trace.y?.[index] == null ? null : y];
    });
  });
  const header = ["series", layout.xaxis?.title?.text || "x", layout.yaxis?.title?.text || "y", ...(grid ? ["value"] : [])];
  const parser = new DOMParser();
  /** @param {Cell} cell */
  const unmarked = (cell) =>
    typeof cell === "string" && /[<&]/.test(cell) ? parser.parseFromString(cell.replaceAll("<br>", " "), "text/html").body.textContent : cell;
  return [header, ...rows].map((row) => row.map(unmarked));
}

/**
 * @param {string} name
 * @param {Cell[][]} rows
 */
function saveTable(name, rows) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  save(new Blob(lines, { type: "text/csv;charset=utf-8" }), `${name}.csv`);
}

/**
 * Text that begins like a formula gets an apostrophe, as in the server's tables.
 * @param {Cell} cell
 */
function csvCell(cell) {
  if (typeof cell !== "string") return cell ?? "";
  const text = /^'*(\s*[=+\-@]|[\t\r])/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {Blob} content
 * @param {string} name
 */
function save(content, name) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: SYNTHETIC_TITLE ? `synthetic-${name}` : name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

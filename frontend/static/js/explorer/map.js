/** The map: the server's figure, drawn as dots or as the drawings themselves. */
import { find } from "../dom.js";
import { CONFIG, Plotly, labelled } from "../plots.js";
import { freshContext, paintDots, paintThumbnail } from "./painting.js";
import { Frame, hitAt, withRoom } from "./scene.js";
import { change, value } from "./state.js";
import { loadThumbnails, loaded, publishableImages } from "./thumbnails.js";

const MOST_SVG_POINTS = 500;
const SMALL_DOT = 4;
const CLEAR = "rgba(0,0,0,0)";

export class RunMap {
  /** @type {any} */
  plot = find("#map .plot");
  /** @type {import("../plots.js").Figure} */
  figure = { data: [], layout: {} };
  /** @type {Frame | undefined} */
  frame;
  /** @type {import("./scene.js").Spot[]} */
  thumbnails = [];
  tool = "lasso";
  large = false;
  #drawn = "";

  get asDrawings() {
    return value("show-as") === "drawings";
  }

  /**
   * @param {import("../plots.js").Figure} figure
   * @param {number} drawings in the whole run
   */
  show(figure, drawings) {
    this.figure = figure;
    this.large = drawings > MOST_SVG_POINTS;
    return this.draw();
  }

  async draw() {
    if (!this.figure.layout.xaxis) return;
    const onCanvas = this.large || this.asDrawings;
    const data = onCanvas ? [{ type: "scatter", x: [], y: [] }] : this.figure.data.map((trace) => ({ ...trace }));
    const layout = {
      ...labelled({ data, layout: this.#layout() }).layout,
      ...{ height: undefined, showlegend: false, hovermode: false, paper_bgcolor: CLEAR, plot_bgcolor: CLEAR },
      margin: { l: 92, r: 10, t: 8, b: 72 },
      dragmode: this.tool === "pan" && "pan",
    };
    // Fixed margins keep the drawings exactly in place, and faint lines do not cut across the canvas below them.
    for (const axis of [layout.xaxis, layout.yaxis]) Object.assign(axis, { automargin: false, gridcolor: "rgba(0,0,0,0.07)", zerolinecolor: "rgba(0,0,0,0.18)" });
    const first = !this.frame;
    const drawn = onCanvas ? JSON.stringify(layout) : "";
    if (!drawn || drawn !== this.#drawn) await Plotly.react(this.plot, data, layout, { ...CONFIG, doubleClick: false, showAxisDragHandles: false });
    this.#drawn = drawn;
    if (first) this.#followPlotly();
    this.#paint(new Frame(this.plot));
  }

  #layout() {
    const layout = structuredClone(this.figure.layout);
    const zoom = value("zoom-to").split(",").map(Number);
    if (zoom.length === 4 && zoom.every(Number.isFinite) && zoom[0] < zoom[1] && zoom[2] < zoom[3]) {
      [layout.xaxis.range, layout.yaxis.range] = [zoom.slice(0, 2), zoom.slice(2)];
    }
    if (this.asDrawings) {
      layout.annotations = [];
      for (const axis of [layout.xaxis, layout.yaxis]) Object.assign(axis, { showgrid: false, zeroline: false });
    }
    return layout;
  }

  #followPlotly() {
    this.plot.removeAllListeners("plotly_relayouting");
    this.plot.removeAllListeners("plotly_relayout");
    this.plot.on("plotly_relayouting", (/** @type {any} */ moving) => this.#paint(new Frame(this.plot, moving), this.thumbnails));
    this.plot.on("plotly_relayout", (/** @type {any} */ changed) => {
      this.#drawn = "";
      if ("xaxis.range[0]" in changed) zoomTo(new Frame(this.plot).ranges);
      else this.draw();
    });
  }

  /**
   * @param {Frame} frame
   * @param {import("./scene.js").Spot[]} [kept] thumbnails to keep during a drag, when choosing anew would flicker
   */
  #paint(frame, kept) {
    const traces = this.figure.data;
    this.frame = frame;
    this.thumbnails = this.asDrawings ? (kept ?? withRoom(traces, frame)) : [];
    const context = freshContext(find("#map canvas", HTMLCanvasElement), frame);
    if (this.asDrawings) paintDots(context, traces, frame, SMALL_DOT);
    else if (this.large) paintDots(context, traces, frame);
    /** @param {import("./scene.js").Spot} spot @param {HTMLImageElement | undefined} picture */
    const paint = ({ trace, index }, picture) =>
      picture && paintThumbnail(context, picture, frame.across(trace.x[index]), frame.down(trace.y[index]), trace.marker.color);
    loadThumbnails(this.thumbnails, paint);
    for (const spot of this.thumbnails) paint(spot, loaded.get(spot.id));
    const lasso = value("in-lasso").split(",").map(Number);
    this.outline(lasso.length < 6 || lasso.some(Number.isNaN) ? [] : lasso.map((at, index) => (index % 2 ? frame.down(at) : frame.across(at))));
  }

  /** @param {number[]} pixels x, y, x, y, … */
  outline(pixels) {
    const { left = 0, top = 0, width = 0, height = 0 } = this.frame ?? {};
    find("#map .lasso", SVGElement).style.clipPath = `xywh(${left}px ${top}px ${width}px ${height}px)`;
    find("#map polygon", SVGElement).setAttribute("points", pixels.join(" "));
  }

  /** @param {number} x @param {number} y */
  hit(x, y) {
    return this.frame && hitAt(this.figure.data, this.thumbnails, this.frame, x, y);
  }

  /**
   * @param {number} factor below 1 zooms in, and 0 fits all the drawings
   * @param {number[]} [about] the pixel that stays where it is; the middle if none is given
   */
  zoom(factor, about) {
    if (!this.frame) return;
    const { left, top, width, height, ranges } = this.frame;
    const [x, y] = about ?? [left + width / 2, top + height / 2];
    const fixed = this.frame.place(x, y);
    zoomTo(factor ? ranges.map((end, index) => fixed[index >> 1] + (end - fixed[index >> 1]) * factor) : []);
  }

  /** The figure as it is on the screen, with its legend, and with no drawing that may not be published. */
  async forDownload() {
    const layout = this.#layout();
    const dots = this.figure.data.map((trace) => ({ ...trace, type: "scatter" }));
    if (!this.asDrawings || !this.frame) return { data: dots, layout };
    const data = dots.map((trace) => ({ ...trace, marker: { ...trace.marker, size: SMALL_DOT } }));
    return { data, layout: { ...layout, images: await publishableImages(data, this.frame) } };
  }
}

/** @param {number[]} ranges */
function zoomTo(ranges) {
  change({ "zoom-to": ranges.map((end) => Number(end.toPrecision(7))).join(",") }, { passing: true });
}

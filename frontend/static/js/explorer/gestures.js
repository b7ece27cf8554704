/** Hovering, clicking, the lasso and zooming. They work alike on dots, on thumbnails and on the canvas. */
import { find, preventFlings } from "../dom.js";
import { peek } from "./peek.js";
import { NO_SELECTION, change, drawingPage, value, watch } from "./state.js";

const CLICK_SLACK = 5;
const MOST_CORNERS = 60;
const WHEEL_PAUSE_MS = 60;

/** @param {import("./map.js").RunMap} map */
export function startGestures(map) {
  const box = find("#map");
  /** The pixels that the pointer has passed since it went down. @type {number[][] | undefined} */
  let path;
  /** @param {MouseEvent} event */
  function pixel(event) {
    const { left, top } = box.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  preventFlings(map.plot);
  map.plot.addEventListener("pointerdown", (/** @type {PointerEvent} */ event) => {
    const [x, y] = pixel(event);
    if (event.button === 0 && map.frame?.holds(x, y)) path = [[x, y]];
  });
  // On the window, because a drag can leave the map and Plotly covers the page while it pans.
  addEventListener("pointermove", (event) => {
    const [x, y] = pixel(event);
    if (path) {
      const [lastX, lastY] = path[path.length - 1];
      if (Math.hypot(x - lastX, y - lastY) < CLICK_SLACK) return;
      path.push([x, y]);
      if (map.tool === "lasso") map.outline(path.flat());
      return peek(undefined);
    }
    const hit = map.plot.contains(event.target) ? map.hit(x, y) : undefined;
    box.style.setProperty("--cursor", hit ? "pointer" : map.tool === "pan" ? "grab" : "crosshair");
    peek(hit);
  });
  addEventListener("pointercancel", () => (path = undefined));
  addEventListener("pointerup", (event) => {
    const drawn = path;
    path = undefined;
    if (drawn?.length === 1) click(map, drawn[0], event.ctrlKey || event.metaKey);
    else if (drawn && map.tool === "lasso") select(map, drawn);
  });
  watch(() => peek(undefined));
  for (const type of ["scroll", "resize"]) addEventListener(type, () => peek(undefined));

  let factor = 1;
  map.plot.addEventListener(
    "wheel",
    (/** @type {WheelEvent} */ event) => {
      // A plain wheel scrolls the page. A pinch on a trackpad comes as Ctrl and wheel.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      if (factor === 1) {
        setTimeout(() => {
          map.zoom(factor, pixel(event));
          factor = 1;
        }, WHEEL_PAUSE_MS);
      }
      factor *= Math.exp(Math.max(-0.3, Math.min(event.deltaY / 100, 0.3)));
    },
    { passive: false },
  );

  const buttons = [...find(".map-tools").querySelectorAll("button")];
  for (const button of buttons) {
    button.addEventListener("click", () => {
      if (!button.dataset.tool) return map.zoom(Number(button.dataset.zoom));
      map.tool = button.dataset.tool;
      for (const other of buttons) if (other.dataset.tool) other.ariaPressed = String(other === button);
      map.draw();
    });
  }
}

/**
 * @param {import("./map.js").RunMap} map
 * @param {number[]} pixel
 * @param {boolean} inNewTab
 */
function click(map, [x, y], inNewTab) {
  const hit = map.hit(x, y);
  if (!hit) {
    if (Object.keys(NO_SELECTION).some(value)) change(NO_SELECTION);
  } else if (hit.sharing > 1) {
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]];
    select(map, corners.map(([right, down]) => [hit.x + right / 2, hit.y + down / 2]));
  } else if (inNewTab) open(drawingPage(hit.id));
  else location.assign(drawingPage(hit.id));
}

/**
 * @param {import("./map.js").RunMap} map
 * @param {number[][]} path
 */
function select(map, path) {
  if (path.length < 3) return map.draw();
  const corners = path.filter((_, index) => index % Math.ceil(path.length / MOST_CORNERS) === 0);
  const places = corners.flatMap(([x, y]) => map.frame?.place(x, y) ?? []);
  change({ ...NO_SELECTION, "in-lasso": places.map((place) => Number(place.toFixed(5))).join(",") });
}

/** Marking by keyboard alone: the arrow keys move the selected mark, or else a crosshair at which Space places one. */
/** @import { Point } from "./types.js" */
/** @import { Stage } from "./stage.js" */
import { centre, contains, extent, isBox, moved, movement, newId, resized, spanning, within } from "./geometry.js";

const AIMING_STEP = 4;

export class Crosshair {
  /** @type {Point | null} */
  #at = null;
  /** @type {Point | null} The first corner of a box. */
  #corner = null;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    stage.element.addEventListener("pointerdown", () => this.cancel());
    // Once the hand is back on the mouse, Space is for panning.
    stage.element.addEventListener("pointermove", ({ movementX, movementY }) => {
      if (this.active && !this.drawing && (movementX || movementY)) this.cancel();
    });
    stage.viewport.addEventListener("change", () => this.#at && this.#show());
  }

  get active() {
    return this.#at !== null;
  }

  get drawing() {
    return this.#corner !== null;
  }

  /** Where on the stage the keyboard's attention is. */
  get focus() {
    const { selected } = this.stage.store;
    const point = selected ? centre(extent(selected)) : this.#at;
    return point ? this.stage.viewport.toScreen(point) : undefined;
  }

  cancel() {
    this.#at = this.#corner = null;
    this.#show();
  }

  /**
   * @param {Point} step as seen on the stage, however the view is turned
   * @param {boolean} resize
   */
  arrow(step, resize) {
    const { store, viewport } = this.stage;
    const { selected } = store;
    const by = movement(viewport.toImage({ x: 0, y: 0 }), viewport.toImage(step));
    if (!selected) {
      const { x, y } = this.#at ?? viewport.toImage(centre(viewport.screen));
      this.#at = within({ x: x + by.x * AIMING_STEP, y: y + by.y * AIMING_STEP }, viewport.bounds);
      if (!contains(viewport.screen, viewport.toScreen(this.#at))) viewport.centreOn(this.#at);
      this.#show();
    } else if (resize && isBox(selected)) {
      // The edge that is at the right or the bottom of the screen.
      const outwards = Math.sign(step.x + step.y);
      const edge =
        Math.abs(by.x) > Math.abs(by.y)
          ? by.x * outwards > 0
            ? "right"
            : "left"
          : by.y * outwards > 0
            ? "bottom"
            : "top";
      store.replace(resized(selected, [edge], by, viewport.bounds), `resize ${selected.id}`);
    } else store.replace(moved(selected, by, viewport.bounds), `nudge ${selected.id}`);
  }

  place() {
    const { store } = this.stage;
    const [at, corner, item] = [this.#at, this.#corner, store.chosen];
    if (!at || !item) return;
    const made = { id: newId(), item: item.code };
    this.#corner = item.kind === "box" && !corner ? at : null;
    if (item.kind === "point") {
      const twin = store.content.marks.some((mark) => mark.item === item.code && mark.x === at.x && mark.y === at.y);
      if (!twin) store.add({ ...made, ...at }, false);
    } else if (corner && corner.x !== at.x && corner.y !== at.y) store.add({ ...made, ...spanning(corner, at) }, false);
    else store.select(null);
    this.#show();
  }

  #show() {
    const { store, viewport } = this.stage;
    const [at, corner, item] = [this.#at, this.#corner, store.chosen];
    const preview = at && corner && item?.kind === "box" ? { id: "", item: item.code, ...spanning(corner, at) } : null;
    this.stage.show({ aim: at && viewport.toScreen(at), preview });
  }
}

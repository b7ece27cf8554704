/** The keyboard. Letters and digits belong to the items, so the editor's own keys are the others, or need Ctrl. */
/** @import { Crosshair } from "./crosshair.js" */
/** @import { Item } from "./types.js" */
/** @import { Pointer } from "./pointer.js" */

/** @type {Record<string, string>} */
const PLAIN = {
  "?": "help",
  "/": "search",
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
  Home: "fit",
  Delete: "remove",
  Backspace: "remove",
  PageDown: "nextMark",
  PageUp: "previousMark",
};
/** @type {Record<string, string>} */
const WITH_CTRL = {
  z: "undo",
  y: "redo",
  f: "search",
  h: "hide",
  b: "boost",
  u: "rotate",
  m: "comment",
  k: "skip",
  p: "back",
};
const REPEATING = ["zoomIn", "zoomOut", "undo", "redo", "nextMark", "previousMark"];
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * The Latin letter or the digit printed on the key. That is the one it types, if it types one. Otherwise it is the one
 * at that place on a US keyboard, as printed beside the letters of a Russian one and above the symbols of a French one.
 * @param {KeyboardEvent} event
 */
export function printedOn({ key, code }) {
  if (/^[a-z0-9]$/i.test(key)) return key.toLowerCase();
  const foreignLetter = /^[\p{L}\p{M}]$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  return /^Digit\d$/.test(code) || (foreignLetter && /^Key[A-Z]$/.test(code)) ? code.slice(-1).toLowerCase() : "";
}

/**
 * @param {Record<string, () => unknown>} commands
 * @param {Pointer} pointer
 * @param {Crosshair} crosshair
 * @param {(item: Item) => void} choose
 */
export function listenToKeys(commands, pointer, crosshair, choose) {
  const { store } = pointer.stage;

  /**
   * @param {KeyboardEvent} event
   * @param {string} name
   */
  const command = (event, name) =>
    name ? () => (!event.repeat || REPEATING.includes(name)) && commands[name]() : null;

  /** @param {KeyboardEvent} event */
  function hotkey(event) {
    const printed = printedOn(event);
    const item = printed && store.items.find(({ hotkey, offered }) => offered && hotkey === printed);
    if (!item) return null;
    const { selected } = store;
    // A French keyboard needs Shift just to type a digit.
    const shifted = event.shiftKey && !/\d/.test(event.key);
    if (shifted && selected && store.itemsFor(selected).includes(item))
      return () => store.replace({ ...selected, item: item.code });
    return () => choose(item);
  }

  function escape() {
    if (pointer.busy) pointer.cancel();
    else if (crosshair.drawing) crosshair.cancel();
    else if (store.selected) store.select(null);
    else store.choose(null);
  }

  /** @param {KeyboardEvent} event */
  function meaning(event) {
    const { key, shiftKey } = event;
    const target = /** @type {HTMLElement} */ (event.target);
    // AltGr, which types symbols, is reported as Ctrl with Alt.
    const ctrl = event.metaKey || (event.ctrlKey && !event.altKey);
    const onControl = target.matches("button, a, summary, input");
    if (key === "Enter" && ctrl) return command(event, "submit");
    if (target.matches("textarea, select, input[type=search]"))
      return key === "Escape" ? () => pointer.stage.element.focus() : null;
    if (key === "Escape") return escape;
    if (pointer.busy) return key === " " ? () => {} : null;
    if (key === "Enter" && !target.matches("button, a, summary"))
      return command(event, shiftKey ? "nothing" : "submit");
    if (key === " " && !onControl)
      return () => event.repeat || (crosshair.active ? crosshair.place() : (pointer.panning = true));
    if (key in ARROWS && !target.matches("input[type=radio]")) {
      const [x, y] = ARROWS[key].map((part) => part * (shiftKey ? 10 : 1));
      return () => crosshair.arrow({ x, y }, event.altKey || ctrl);
    }
    if (ctrl) return command(event, shiftKey ? (printedOn(event) === "z" ? "redo" : "") : WITH_CTRL[printedOn(event)]);
    if (event.altKey) return command(event, PLAIN[key]);
    // Unshifted, the French 6 types "-". Shifted, the Russian 7 types "?".
    return shiftKey ? (command(event, PLAIN[key]) ?? hotkey(event)) : (hotkey(event) ?? command(event, PLAIN[key]));
  }

  addEventListener("keydown", (event) => {
    const act = event.defaultPrevented || document.querySelector("dialog[open]") ? null : meaning(event);
    if (!act) return;
    event.preventDefault();
    act();
  });
  addEventListener("keyup", ({ key }) => key === " " && (pointer.panning = false));
  addEventListener("blur", () => (pointer.panning = false));
}

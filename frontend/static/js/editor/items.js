/** The item tree, its search, and the chosen item's guidance. */
/** @import { Item } from "./types.js" */
/** @import { Store } from "./store.js" */
import { element, find } from "../dom.js";

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {{colour: string, kind?: string}} item */
export const symbol = ({ colour, kind }) => element("span", { class: `symbol ${kind}`, style: `color: ${colour}` });

/**
 * @param {Store} store
 * @param {(item: Item) => void} choose
 */
export function showItems(store, choose) {
  const search = find("#search", HTMLInputElement);
  /** @type {(code: string | null) => string[]} An item and those above it. */
  const lineage = (code) => (code === null ? [] : [code, ...lineage(store.item(code).parent)]);
  const rows = store.items.map((item) => {
    const indent = `--depth: ${lineage(item.parent).length}`;
    const button = () =>
      element(
        "button",
        { type: "button", "aria-keyshortcuts": item.hotkey, title: item.guidance, onclick: () => choose(item) },
        symbol(item),
        element("span", { class: "name" }, item.name),
        item.hotkey && element("kbd", { "aria-hidden": "true" }, item.hotkey.toUpperCase()),
      );
    const face = store.markItems.includes(item) ? button() : element("span", { class: "heading" }, item.name);
    return { item, face, row: element("li", { style: indent }, face) };
  });

  /** Best first: by how the name starts, then by the name or code, then by a heading above. */
  function matches() {
    const wanted = folded(search.value.trim());
    /** @type {((item: Item) => boolean)[]} */
    const tests = [
      ({ name }) => folded(name).startsWith(wanted),
      ({ name, code }) => folded(`${name} ${code}`).includes(wanted),
      ({ parent }) => lineage(parent).some((code) => folded(store.item(code).name).includes(wanted)),
    ];
    return tests.flatMap((test) => store.markItems.filter(test));
  }

  function filter() {
    const shown = new Set(matches().flatMap(({ code }) => lineage(code)));
    for (const { item, row } of rows) row.hidden = !shown.has(item.code);
    find("#no-item").hidden = shown.size > 0;
  }

  find("#items").append(...rows.map(({ row }) => row));
  filter();
  search.addEventListener("input", filter);
  search.addEventListener("keydown", (event) => {
    const [best] = matches();
    if (event.key !== "Escape" && !(event.key === "Enter" && best)) return;
    if (event.key === "Enter") {
      event.preventDefault();
      choose(best);
    }
    search.value = "";
    filter();
  });

  /** @type {Item | null | undefined} */
  let shown;
  store.watch(() => {
    if (shown === store.chosen) return;
    shown = store.chosen;
    for (const { item, face, row } of rows) {
      if (face instanceof HTMLButtonElement) face.ariaPressed = String(item === shown);
      if (item === shown) row.scrollIntoView({ block: "nearest" });
    }
    const how = shown?.kind === "box" ? "drag a box" : "place a point";
    find("#guidance h2").replaceChildren(
      ...(shown ? [symbol(shown), shown.name, element("span", { class: "hint" }, how)] : ["Select and move"]),
    );
    find("#guidance p").textContent = shown?.guidance ?? "Choose an item to start marking, or pick a mark to change it.";
  });
}

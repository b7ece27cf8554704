/** Adjudication: each rater's marks in a colour of their own, to accept, merge or send back. */
/** @import { Comparison, Rating } from "./types.js" */
/** @import { Flow } from "./flow.js" */
import { counted, element, find } from "../dom.js";
import { openDialog, say } from "./messages.js";
import { STATUS_NAMES } from "./past.js";
import { call } from "./session.js";

// From Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/** @param {Flow} flow */
export function showRaters(flow) {
  const { store } = flow;
  /** @type {(label: string, name: string, onclick: () => unknown) => HTMLElement} */
  const button = (label, name, onclick) =>
    element("button", { type: "button", class: "button small", "aria-label": name, onclick }, label);

  /** @param {Comparison["merged"]} content */
  const accept = ({ marks, answers }) => store.edit({ marks, answers });

  /**
   * @param {Rating} rating
   * @param {string} url
   */
  async function sendBack(rating, url) {
    const note = find("#send-back textarea", HTMLTextAreaElement);
    find("#send-back h2").textContent = `Send back to ${rating.name}`;
    if ((await openDialog("#send-back")) !== "send") return;
    try {
      await call("POST", `${url}return/`, { rater: rating.rater, note: note.value });
      rating.status = "returned";
      note.value = "";
      show();
    } catch (error) {
      say(`It was not sent back. ${/** @type {Error} */ (error).message}`);
    }
  }

  /**
   * @param {Rating} rating
   * @param {number} index
   */
  function row(rating, index) {
    const { name, marks, comment } = rating;
    const overlay = store.overlays[index];
    const onchange = () => {
      store.overlays = store.overlays.with(index, { ...overlay, marks: shown.checked ? marks : [] });
      store.changed();
    };
    const shown = element("input", {
      type: "checkbox",
      checked: true,
      style: `accent-color: ${overlay.colour}`,
      onchange,
    });
    const remarks = [comment, ...marks.map((mark) => mark.comment && `${store.item(mark.item).name}: ${mark.comment}`)];
    return element(
      "li",
      { style: `border-color: ${overlay.colour}` },
      element(
        "label",
        { class: "check" },
        shown,
        element("b", {}, name),
        element("span", { class: "hint" }, counted(marks.length, "mark")),
      ),
      ...remarks.map((remark) => remark && element("q", { class: "hint" }, remark)),
      element(
        "div",
        { class: "row" },
        button("Accept", `Accept ${name}`, () => accept(rating)),
        rating.can_return &&
          button("Send back", `Send back to ${name}`, () => store.work && sendBack(rating, store.work.place.url)),
        rating.status !== "submitted" && element("span", { class: "chip" }, STATUS_NAMES[rating.status]),
        rating.flagged && element("span", { class: "chip warning" }, "Flagged"),
      ),
    );
  }

  /**
   * The items that the raters counted differently.
   * @param {Rating[]} ratings
   */
  function differences(ratings) {
    return store.items.flatMap(({ code, name }) => {
      const counts = ratings.map(({ marks }) => marks.filter(({ item }) => item === code).length);
      if (new Set(counts).size < 2) return [];
      const cells = counts.map((count, index) =>
        element(
          "td",
          { class: "number", style: `border-color: ${store.overlays[index].colour}` },
          String(count),
        ),
      );
      return [element("tr", {}, element("th", { scope: "row" }, name), ...cells)];
    });
  }

  /** @type {Comparison | undefined} */
  let comparison;

  function show() {
    const ratings = comparison?.ratings ?? [];
    store.overlays = ratings.map(({ name, marks }, index) => ({
      name,
      marks,
      colour: COLOURS[index % COLOURS.length],
    }));
    find("#raters").replaceChildren(...ratings.map(row));
    const names = ratings.map(({ name }) => element("th", { scope: "col", class: "number", title: name }, name));
    find("#differences thead tr").replaceChildren(element("td"), ...names);
    find("#differences tbody").replaceChildren(...differences(ratings));
    find("#differences").hidden = !find("#differences tbody").children.length;
    find("#no-rater").hidden = ratings.length > 0;
    find("#merge").hidden = ratings.filter(({ submitted }) => submitted).length < 2;
    store.changed();
  }

  find("#merge").addEventListener("click", () => comparison && accept(comparison.merged));
  store.watch(() => {
    if (comparison === store.sheet?.comparison) return;
    comparison = store.sheet?.comparison;
    show();
  });
}
